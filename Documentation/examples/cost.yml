# A workflow for .github/workflows/. The label cost-accepted lets an intended change pass.
on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions:
  contents: read

jobs:
  bpf-cost:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/perf-bpf@main
        with: {build: make, objects: filter.bpf.o, suite: cost.yaml, kernels: "6.1 6.12"}
