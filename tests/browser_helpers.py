"""Constants and assertions for the browser tests."""

from axe_playwright_python.sync_playwright import Axe

HTML_MARKUP = "</script><img src=x onerror=alert(1)><b>bold</b>"
PHONE_VIEWPORT = {"width": 320, "height": 568}


def assert_accessible(page):
    """Assert that axe-core has no serious or critical finding on `page`, in light and in dark."""
    for color_scheme in ("dark", "light"):
        page.emulate_media(color_scheme=color_scheme, reduced_motion="reduce")
        findings = [
            f"{color_scheme}: {violation['id']}: {node['html']}: {node['failureSummary']}"
            for violation in Axe().run(page).response["violations"]
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]
        assert not findings, "\n".join(findings)
