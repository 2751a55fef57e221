cases:
  - name: writes a module and its test, and nothing else
    args: { language: py, name: slug, dir: text }
    files:
      text/title.py: |
        def title(words):
            """The words, each with a capital."""
            return words.title()
      text/test_title.py: |
        from title import title


        def test_title():
            assert title("a b") == "A B"
    expect:
      files:
        text/slug.py: "def "
        text/test_slug.py: assert
      changed: [text/*slug.py]
