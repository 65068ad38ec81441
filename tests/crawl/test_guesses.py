"""Where a guess leads."""

from tests.support import Reply, anchors, crawl


def test_the_error_page_of_a_wrong_guess_leads_nowhere(serve):
    def offer_to_create(hit):
        return "An editor" if hit.query else Reply(anchors(f"{hit.path}?edit=1"), 404)

    home = anchors("/wiki/gone") + "<script>if (window.never) location.href = '/wiki/guessed'</script>"
    site = serve({"/": home, "/wiki/gone": offer_to_create, "/wiki/guessed": offer_to_create})
    crawl(site.url(), settings={"JSLINKS_RENDER": "never"})
    assert "/wiki/guessed" in site.targets
    assert [target for target in site.targets if "?edit" in target] == ["/wiki/gone?edit=1"]
