#!/usr/bin/env bash
# Uses the share in each way that a runtime does.
runtime=/shared/runtimes/R2025b
echo "domain $(cut -d : -f 3 /proc/self/attr/current)"
echo "library: $(./load $runtime/libanswer.so)"
echo "program: $($runtime/load $runtime/libanswer.so.1)"
echo "listing: $(cd $runtime && echo lib*)"
echo "system: $(stat --file-system --format %T $runtime)"
