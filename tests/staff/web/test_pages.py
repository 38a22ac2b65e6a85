"""The feedback page and the class report in a browser, with hostile names and messages."""

import re

from robocourse.staff.authoring.example import write_class
from robocourse.staff.authoring.leaks import Secrets
from support import chapter, robocourse
from support.files import FILE, RIGHT, grade, signed, with_body, with_mistake, write_tree

HOSTILE = "</pre><script>document.title='owned'</script><img src=x onerror=alert(1)>"
ELABORATE = """rows = []
for state in range(p.shape[0]):
    row = []
    for action in range(p.shape[1]):
        total, seen = 0.0, 0
        while seen < p.shape[2]:
            if p[state][action][seen] != 0:
                best = sorted(list(q[seen]), reverse=True)[0]
                total = total + p[state][action][seen] * (gamma * best + r[state][action][seen])
            seen += 1
        row.append(round(total, 12))
    rows.insert(len(rows), row)
return np.array(rows, dtype=float).reshape(p.shape[:2])"""


def test_pages_tell_the_story_and_show_hostile_text_as_text(course, tmp_path, browser):
    files = {
        f"<i>eve/{FILE}": with_body(
            "q_backup", f"print({HOSTILE!r}); raise ValueError({HOSTILE!r})"
        ),
        f"reference/{FILE}": RIGHT,
    }
    for name in ("a", "b"):
        files[f"{name}/{FILE}"] = signed(
            name, with_mistake("3", "greedy_policy", "picks_the_worst")
        )
    for name, body in {"c": "return q + 1", "d": "return 1.0 + q"}.items():
        files[f"{name}/{FILE}"] = signed(name, with_body("q_backup", body))
    roster = f"id,name\n<i>eve,{HOSTILE}\nreference,\na,\nb,\nc,\nd,\nabsent,\n"
    write_tree(tmp_path, {"roster.csv": roster})
    grade(
        course,
        write_tree(tmp_path / "class", files),
        tmp_path / "out",
        "--roster",
        tmp_path / "roster.csv",
    )
    folder = tmp_path / "out/ch03_bellman"
    assert not list(Secrets([chapter("3")]).leaks_under(folder))

    page = browser.new_page()
    page.goto((folder / "report.html").as_uri())
    report = page.inner_text("body")
    assert re.search(r"2\s+greedy_policy\s+Picks the worst", report) and "2 × q_backup" in report
    assert re.search(r"absent\s+On the roster, but no work", report)
    for link in (None, "<i>eve"):
        if link:
            page.get_by_role("link", name=link).first.click()
        assert (
            HOSTILE in page.inner_text("body") and page.locator("script, img[onerror]").count() == 0
        )

    page.goto((folder / "feedback/a.html").as_uri())
    assert re.search(
        r"Likely cause: picks the worst.*gamma.*expected.*actual", page.inner_text("body"), re.S
    )
    page.goto((folder / "feedback/reference.html").as_uri())
    assert (
        page.evaluate("[...document.images].map(i => i.naturalWidth > 0 && i.alt != '')")
        == [True] * 2
    )
    page.set_viewport_size({"width": 360, "height": 700})
    for name in ("report.html", "feedback/a.html"):
        page.goto((folder / name).as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.locator("td.wide").first.bounding_box()["width"] > 300
    page.close()


def test_similarity_finds_a_disguised_copy_and_no_short_right_answer(course, tmp_path):
    write_class(chapter("3"), 20, tmp_path / "class")
    renamed = ELABORATE.replace("total", "acc").replace("seen", "k").replace("rows", "table")
    short = "return np.einsum('ijk,ijk->ij', p, r + gamma * np.max(q, axis=-1)[None, None, :])"
    bodies = {
        "original": ELABORATE,
        "copy": f"# mine\n{renamed}",
        "brief-1": short,
        "brief-2": short,
    }
    write_tree(
        tmp_path / "class", {f"{n}/{FILE}": with_body("q_backup", b) for n, b in bodies.items()}
    )
    write_tree(tmp_path / "class", {f"verbatim/{FILE}": RIGHT})
    before = grade(course, tmp_path / "class", tmp_path / "out", "--functions-only")
    lines = robocourse("grades", "similar", tmp_path / "out", 3).stdout.splitlines()
    assert [line.split()[:2] for line in lines[1:-2]] == [["copy", "original"]]
    assert (
        "public reference: " in lines[-2] and "verbatim" in lines[-2] and "brief" not in lines[-2]
    )
    page = (tmp_path / "out/ch03_bellman/similar.html").read_text()
    assert re.findall(r"def (\w+)", page) == ["q_backup"] * 2 and "# mine" in page
    assert grade(course, tmp_path / "class", tmp_path / "out", "--functions-only") == before
