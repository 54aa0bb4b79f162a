# The jobs have no `rules`, so they join the pipelines that the project has and start none of their own.
.mutagate:
  image: python:3.12
  interruptible: true
  variables:
    GIT_DEPTH: 0
    XDG_CACHE_HOME: $CI_PROJECT_DIR/build/mutagate/user-cache
  before_script:
    - mkdir -p build/mutagate/shards && echo '*' > build/mutagate/.gitignore
    - pip install "${MUTAGATE_SOURCE:-INSTALLED_FROM}"

.mutagate-verdicts:
  cache: &verdicts
    key: mutagate-verdicts-$CI_COMMIT_REF_SLUG
    fallback_keys: [mutagate-verdicts-$CI_DEFAULT_BRANCH]
    paths: [build/mutagate/cache]

mutagate-plan:
  extends: .mutagate
  timeout: 15m
  cache: {<<: *verdicts, policy: pull}
  script:
    - mutagate lint
    - |
      base=
      if [ "$CI_COMMIT_BRANCH" != "$CI_DEFAULT_BRANCH" ]; then
        git fetch origin "$CI_DEFAULT_BRANCH"
        base=$(git rev-parse FETCH_HEAD)
      fi
      mutagate plan ${base:+--since "$base"} --format json > build/mutagate/plan.json
  artifacts:
    paths: [build/mutagate/plan.json, build/mutagate/cache]

mutagate-shard:
  extends: .mutagate
  needs: [mutagate-plan]
  timeout: 2h
  parallel: 3  # GitLab needs a fixed number. `mutagate plan` says how many the work calls for
  cache:
    key: mutagate-builds
    paths: [build/mutagate/envs, build/mutagate/python-mutants, build/mutagate/user-cache]
  script:
    - apt-get update -qq && apt-get install -qq golang-go  # for go gremlins
    - apt-get update -qq && apt-get install -qq npm  # for strykerjs
    - apt-get update -qq && apt-get install -qq maven  # for pit
    # Each gate's toolchain has to be in the image; `mutagate doctor` names what is missing.
    # The verdict is the merge job's. It refuses a shard that is missing or broken.
    - |
      record="build/mutagate/shards/$CI_NODE_INDEX.json"
      mutagate run --plan build/mutagate/plan.json --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --max-time 6600 \
        --format json > "$record" || test -s "$record"
  artifacts:
    paths: [build/mutagate/shards]

mutagate:
  extends: .mutagate
  needs: [mutagate-shard]
  timeout: 15m
  cache: {<<: *verdicts, when: always}
  script:
    - status=0; mutagate merge build/mutagate/shards/*.json || status=$?
    - mutagate report --format gitlab > build/mutagate/code-quality.json
    - mutagate report --format junit > build/mutagate/junit.xml
    - exit "$status"
  artifacts:
    when: always
    paths: [build/mutagate/*/report.*]
    reports:
      codequality: build/mutagate/code-quality.json
      junit: build/mutagate/junit.xml
