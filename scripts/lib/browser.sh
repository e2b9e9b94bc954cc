# shellcheck shell=bash disable=SC2154 # common.sh and release-check set the variables.
# The step of release-check that opens the report in a browser.

# Pages of this machine and of made-up ones, from local files: see tests/page/check_pages.py.
report_in_browser() {
  install_packages chromium fonts-dejavu-core poppler-utils python3
  build_product
  configure release -DSONDE_BUILD_TESTS=ON
  build release write_pages
  mkdir "$scratch/pages"
  cd "$scratch/pages" || return
  export SONDE_CACHE_DIR=$PWD/cache SONDE_DATA_DIR=$PWD/data
  local sonde=$root/build/release/bin/sonde
  "$root/build/release/tests/page/write_pages"
  quietly "$sonde" bench cpu:0 --full
  quietly "$sonde" ops cpu:0 --measure
  "$sonde" export --format html --output here.html
  "$sonde" export --output here.json
  quietly "$sonde" export --snapshot here.json --format html --output recorded.html
  timeout 900 /usr/bin/python3 -B "$root/tests/page/check_pages.py" ./*.html
}
