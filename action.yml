name: redraft review
description: Runs a pull request side by side with its base, and annotates what it changed or broke.
branding:
  icon: check-circle
  color: green

inputs:
  fail-on:
    description: The least verdict that fails the job (untested, changed or worse). Empty leaves it to [tool.redraft].
    default: worse
  python:
    description: The interpreter that has the project's packages. By default .venv, or else the python on the PATH.
    default: ""
  revision:
    description: What to review, as A..B. By default the pull request, against its base.
    default: ""
  working-directory:
    description: The folder of the project, within the checkout.
    default: .

runs:
  using: composite
  steps:
    # redraft gets an interpreter and an environment of its own, so the project's stay as they are.
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false

    - name: Install redraft
      shell: bash
      env:
        OWN_PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$OWN_PYTHON" -I -m venv "$RUNNER_TEMP/redraft"
        "$RUNNER_TEMP/redraft/bin/pip" install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"

    - name: Review
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        FAIL_ON: ${{ inputs.fail-on }}
        PROJECT_PYTHON: ${{ inputs.python }}
        REVISION: ${{ inputs.revision }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
      run: |
        if [ -z "$REVISION" ]; then
          if [ "$GITHUB_EVENT_NAME" != pull_request ]; then
            echo "::error::This is no pull_request event. Say what to review with the revision input."
            exit 2
          elif [ "$(git rev-parse HEAD)" = "$PULL_HEAD" ]; then
            REVISION="$PULL_BASE...HEAD"
          else
            # HEAD is GitHub's trial merge, whose first parent a checkout of depth 1 lacks.
            if ! git rev-parse --verify --quiet HEAD^ >/dev/null; then
              git fetch --quiet --no-tags --depth=2 origin "$(git rev-parse HEAD)" || true
            fi
            REVISION="HEAD^..HEAD"
          fi
        fi
        if [ -z "$PROJECT_PYTHON${VIRTUAL_ENV:-}" ] && [ ! -d .venv ]; then
          PROJECT_PYTHON=python
        fi
        "$RUNNER_TEMP/redraft/bin/redraft" review --github \
          ${FAIL_ON:+--fail-on "$FAIL_ON"} ${PROJECT_PYTHON:+--python "$PROJECT_PYTHON"} -- "$REVISION"
