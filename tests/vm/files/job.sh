#!/usr/bin/env bash
# Uses the share in each way that a runtime does. Jobs may pass through /opt, but at first not through /shared.
runtime=/shared/runtimes/R2025b
echo "domain $(cut -d : -f 3 /proc/self/attr/current)"
echo "library: $(./load /opt/runtimes/R2025b/libanswer.so)"
echo "program: $($runtime/load $runtime/libanswer.so.1)"
echo "listing: $(cd $runtime && echo lib*)"
echo "system: $(stat --file-system --format %T $runtime)"
