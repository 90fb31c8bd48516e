# SPDX-License-Identifier: GPL-2.0-only
#
# All that this does is in scripts/gate, and Documentation/ci.md describes both.
name: perf-bpf
description: Fails a pull request that makes its BPF programs more expensive, and shows the lines.

inputs:
  build:
    description: The command that builds the objects. It runs for the base and for the change.
    default: make
  objects:
    description: The BPF objects, with spaces between.
    default: ""
  suite:
    description: The file with the scenarios and their limits.
    default: ""
  loader:
    description: A command that loads the programs and prepares the guest.
    default: ""
  kernels:
    description: Versions (5.10, 6.1, 6.12, newest) or paths, with spaces between.
    default: "6.12"
  max-increase:
    description: Limits beside those of the suite, with spaces between. Without a suite, instructions=1% is the default.
    default: ""
  base:
    description: The revision to compare with.
    default: ${{ github.event.pull_request.base.sha || github.event.before }}
  accept:
    description: Whether the change is meant. By default that is so if the pull request has the label cost-accepted.
    default: ${{ contains(github.event.pull_request.labels.*.name, 'cost-accepted') }}
  artifact:
    description: The name under which the page and the results are kept. Each use in a workflow needs its own.
    default: bpf-cost

runs:
  using: composite
  steps:
    - id: cache
      shell: bash
      env:
        KERNELS: ${{ inputs.kernels }}
      run: echo "key=$("$GITHUB_ACTION_PATH/scripts/gate" --kernels "$KERNELS" --cache-key)" >>"$GITHUB_OUTPUT"

    - id: restore
      uses: actions/cache/restore@v4
      with:
        key: perf-bpf-${{ steps.cache.outputs.key }}
        path: |
          ~/.cache/perf-bpf/gate-*
          ~/.cache/perf-bpf/kernel-*

    - shell: bash
      env:
        KERNELS: ${{ inputs.kernels }}
      run: '"$GITHUB_ACTION_PATH/scripts/gate" --kernels "$KERNELS" --fetch'

    # Saved now, since a job that fails saves no cache at its end.
    - if: steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        key: perf-bpf-${{ steps.cache.outputs.key }}
        path: |
          ~/.cache/perf-bpf/gate-*
          ~/.cache/perf-bpf/kernel-*

    - shell: bash
      env:
        BUILD: ${{ inputs.build }}
        OBJECTS: ${{ inputs.objects }}
        SUITE: ${{ inputs.suite }}
        LOADER: ${{ inputs.loader }}
        KERNELS: ${{ inputs.kernels }}
        LIMITS: ${{ inputs.max-increase }}
        BASE: ${{ inputs.base }}
        ACCEPT: ${{ inputs.accept }}
      run: |
        options=(--build "$BUILD" --suite "$SUITE" --loader "$LOADER" --kernels "$KERNELS")
        for limit in $LIMITS; do options+=(--max-increase "$limit"); done
        if [[ $ACCEPT == true ]]; then options+=(--accept); fi
        read -ra objects <<<"$OBJECTS"
        "$GITHUB_ACTION_PATH/scripts/gate" "${options[@]}" --output "$RUNNER_TEMP/bpf-cost" "$BASE" "${objects[@]}"

    - if: always()
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}/bpf-cost
        if-no-files-found: ignore
