"""The workloads, by the input that they run on."""
