"""From classified pixels to chromosomes, findings, ISCN, the karyogram and the case. Free of any GUI."""
