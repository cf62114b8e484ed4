"""The review desk: the live karyogram, the inspector, the queue and the case."""
