"""Pages whose names hold a verb are crawled, and commands are not."""

import pytest

from jslinks.policy.unsafe import url_acts
from tests.support import crawl

TITLES = """
/remove-background /Remove-Background/ /en/tools/remove-watermark /remove-stains/wine /erase-objects
/remove-background?utm_source=mail&gclid=1 /products/7/drop-earrings /shop/clear-case/1204 /p/31/flush-mount
/films/24/kill-bill /news/4711/smoking-ban /brands/9/ray-ban /recipes/5/drop-scones /#/remove-background
/blog/how-to-delete-your-account /how-to-delete-your-account /posts/7/how-to-delete-your-account
/remove-background-from-image /help/cancel-subscription /reset-password /checkout/cancel /clear-skies
/sql/drop-table /start /getting-started/2 /routes/5/stop/12 /users/3/followers /?start=20 /?action=startpage
/?action=marketing /?action=blocks /?mode=block /?do=delivery
"""
COMMANDS = """
/delete-account /posts/7/delete /remove-item?id=3 /logout /remove-item /remove-avatar /remove-all /remove-me
/delete-my-account /deleteAllPosts /remove-from-cart /clear-cache /empty-cart /cart/clear /cache/flush
/cancel-subscription /disable-2fa /delete-gizmo /purge-cdn /remove_gizmo /removeGizmo /remove-gizmo.php
/remove-gizmo?name=a /remove-gizmo/3 /admin/remove-gizmo /account/remove-gizmo /gizmos/remove-gizmo
/products/7/remove-gizmo /products/7/drop-product /products/7/clear-stock /products/7/toggle-featured
/films/7/drop-film /servers/3/flush-dns /admin/products/7/drop-earrings /products/7/drop-earrings?token=1
/products/7/drop-earrings/delete /remove-background/7/delete /posts/7/ban-user /products/7/drop
/index.html?action=stopall /index.html?processname=web&action=stop /?action=clearlog /?do=markRead
/jobs/7/stop /users/3/suspend /posts/3/like /restore.php?id=3
"""


@pytest.mark.parametrize("target", TITLES.split())
def test_a_title_does_not_act(target):
    assert not url_acts(f"https://shop.test{target}")


@pytest.mark.parametrize("target", COMMANDS.split())
def test_a_command_acts(target):
    assert url_acts(f"https://shop.test{target}")


@pytest.mark.parametrize("script", ["", "<script>document.title = 'Home'</script>"])
def test_a_crawl_follows_titles_under_their_own_labels(serve, script):
    titles = {
        "/remove-background": "Remove background",
        "/products/7/drop-earrings": "Drop earrings",
        "/blog/how-to-delete-your-account": "Delete your account",
        "/blog/how-to-remove-a-user": "How to remove a user",
    }
    commands = dict.fromkeys(("/delete-account", "/posts/7/delete", "/remove-item?id=3", "/logout"), "More")
    links = "".join(f'<a href="{url}">{label}</a>' for url, label in (titles | commands).items())
    site = serve({"/": links + script, **dict.fromkeys(titles, "A page")})
    assert crawl(site.url()).skipped("/") == dict.fromkeys(titles) | dict.fromkeys(commands, "unsafe")
    assert commands.keys().isdisjoint(site.targets)
