# The tests compile some of these against an installed Orrery. Here they are known to the lint, and to
# `ninja examples/hosted-api`.
executable('cache-aware', 'cache_aware.cpp', dependencies: sdk, build_by_default: false)
executable('hosted-api', 'hosted_api.cpp', dependencies: sdk, build_by_default: false)
executable('my-orrery', 'my_orrery.cpp', dependencies: sdk, build_by_default: false)
executable('phold', 'phold.cpp', dependencies: sdk, build_by_default: false)
executable('size-fleet', 'size_fleet.cpp', dependencies: sdk, build_by_default: false)
