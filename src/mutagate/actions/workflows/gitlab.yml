.mutagate:
  image: python:3.12
  variables:
    GIT_DEPTH: 0
    XDG_CACHE_HOME: $CI_PROJECT_DIR/build/mutagate/user-cache
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  before_script:
    - mkdir -p build/mutagate/shards && echo '*' > build/mutagate/.gitignore
    - pip install "${MUTAGATE_SOURCE:?set this CI variable}"

mutagate-shard:
  extends: .mutagate
  parallel: 3
  cache:
    key: mutagate-$CI_NODE_INDEX
    paths: [build/mutagate/cache, build/mutagate/envs, build/mutagate/user-cache]
  script:
    - apt-get update -qq && apt-get install -qq golang-go  # for go gremlins
    - apt-get update -qq && apt-get install -qq npm  # for strykerjs
    - apt-get update -qq && apt-get install -qq maven  # for pit
    # Each gate's toolchain has to be in the image; `mutagate doctor` names what is missing.
    # The verdict is the merge job's. It refuses a shard that is missing or broken.
    - |
      record="build/mutagate/shards/$CI_NODE_INDEX.json"
      mutagate run --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" ${CI_MERGE_REQUEST_DIFF_BASE_SHA:+--since "$CI_MERGE_REQUEST_DIFF_BASE_SHA"} \
        --format json > "$record" || test -s "$record"
  artifacts:
    paths: [build/mutagate/shards]

mutagate:
  extends: .mutagate
  needs: [mutagate-shard]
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
