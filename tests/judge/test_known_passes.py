from robocourse.judge.known_passes import KnownPasses


def test_only_the_same_replies_pass_unjudged_and_no_call_is_made_twice():
    passes, calls = KnownPasses(), []

    def code(replies):
        def send(request):
            calls.append(request)
            return replies[request]

        return send

    talk = passes.follow(code({b"a": b"1", b"b": b"2"}))
    assert (talk(b"a"), talk(b"b")) == (b"1", b"2")
    passes.add(talk)
    assert passes.follow(code({b"a": b"1", b"b": b"2"})) is None

    calls.clear()
    talk = passes.follow(code({b"a": b"1", b"b": b"other"}))
    assert (talk(b"a"), talk(b"b"), calls) == (b"1", b"other", [b"a", b"b"])
    assert passes.follow(code({b"a": b"1", b"b": b"other"})) is not None
