"""Usage: picture.py PAGE

Writes a PNG of the page, down to its first curves, to standard output.
"""

import sys

from chromium import Chromium

with Chromium() as browser:
    browser.open(sys.argv[1])
    browser.view(1040, scale=1.5)
    bottom = browser.evaluate("document.querySelector('.pair').getBoundingClientRect().bottom")
    sys.stdout.buffer.write(browser.screenshot(round(bottom) + 16))
