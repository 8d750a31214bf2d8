"""The benchmark suite: workloads, peers and the report."""
