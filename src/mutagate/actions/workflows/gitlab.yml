.mutagate:
  image: python:3.12-trixie
  stage: STAGE
  interruptible: true
  rules:
    # With merge request pipelines, the first rule must be `- if: $CI_PIPELINE_SOURCE == "merge_request_event"`, or a red
    # gate does not block the merge. Without them, that rule would start a second pipeline that holds only these jobs.
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"  # for merge-requests
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH  # for merge-requests
      when: never  # for merge-requests
    - if: $CI_COMMIT_BRANCH
  variables:
    GIT_DEPTH: 0
    GIT_SUBMODULE_STRATEGY: recursive
    XDG_CACHE_HOME: $CI_PROJECT_DIR/PREFIX/build/mutagate/user-cache
  before_script:
    - cd "PREFIX/."  # for subfolder
    - mkdir -p build/mutagate/shards && echo '*' > build/mutagate/.gitignore
    - pip install "${MUTAGATE_SOURCE:-INSTALLED_FROM}"

.mutagate-verdicts:
  cache: &verdicts
    key: mutagate-verdicts-$CI_COMMIT_REF_SLUG
    fallback_keys: [mutagate-verdicts-BRANCH_SLUG]
    unprotect: true  # or no other branch could read the verdicts of a protected one
    paths: [PREFIX/build/mutagate/cache]

mutagate-plan:
  extends: .mutagate
  needs: []
  timeout: 15m
  cache: {<<: *verdicts, policy: pull}
  script:
    - mutagate lint
    - |
      if [ "$CI_PIPELINE_SOURCE" = schedule ]; then
        base=
        rm -rf build/mutagate/cache
      elif [ "${CI_COMMIT_BRANCH:-}" = "$CI_DEFAULT_BRANCH" ]; then
        base=$(git rev-parse --quiet --verify "$CI_COMMIT_BEFORE_SHA^{commit}" || git rev-parse --quiet --verify HEAD^ || true)
      else
        git fetch origin "${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-$CI_DEFAULT_BRANCH}"
        base=$(git rev-parse FETCH_HEAD)
      fi
      mutagate plan ${base:+--since "$base"} --format json > build/mutagate/plan.json
  artifacts:
    paths: [PREFIX/build/mutagate/plan.json, PREFIX/build/mutagate/cache]

mutagate-shard:
  extends: .mutagate
  needs: [mutagate-plan]
  timeout: 2h
  parallel: 3  # GitLab needs a fixed number. `mutagate plan` says how many the work calls for
  cache:
    key: mutagate-builds
    paths: [PREFIX/build/mutagate/envs, PREFIX/build/mutagate/python-mutants, PREFIX/build/mutagate/user-cache]
  script:
    - apt-get update -qq && apt-get install -qq golang-go  # for go gremlins
    - apt-get update -qq && apt-get install -qq maven  # for pit
    - node=https://nodejs.org/dist/latest-vNODE_VERSION.x  # for strykerjs
    - curl -fsSL "$node/$(curl -fsSL "$node/SHASUMS256.txt" | grep -o 'node-.*-linux-x64.tar.gz')" | tar xz -C /usr/local --strip-components=1  # for strykerjs
    # Each gate's toolchain has to be in the image; `mutagate doctor` names what is missing.
    # The verdict is the merge job's. It refuses a shard that is missing or broken.
    - |
      record="build/mutagate/shards/$CI_NODE_INDEX.json"
      mutagate run --plan build/mutagate/plan.json --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --max-time 6600 \
        --format json > "$record" || test -s "$record"
  artifacts:
    paths: [PREFIX/build/mutagate/shards]

mutagate:
  extends: .mutagate
  needs: [mutagate-plan, mutagate-shard]
  timeout: 15m
  cache: {<<: *verdicts, policy: push, when: always}
  script:
    - status=0; mutagate merge build/mutagate/shards/*.json || status=$?
    - mutagate report --format gitlab > build/mutagate/code-quality.json
    - mutagate report --format junit > build/mutagate/junit.xml
    # A scheduled run judges old code too, so it only reports until `mutagate baseline` has recorded debt.
    - |
      if [ "$status" = 1 ] && [ "$CI_PIPELINE_SOURCE" = schedule ] && [ -z "${MUTAGATE_FULL_RUN_FAILS:-}" ]; then
        [ -n "$(git log -1 --format=%h -S'kind: "debt"' -- allowlists)" ] || status=0
      fi
      exit "$status"
  artifacts:
    when: always
    paths: [PREFIX/build/mutagate/*/report.*]
    reports:
      codequality: PREFIX/build/mutagate/code-quality.json
      junit: PREFIX/build/mutagate/junit.xml
