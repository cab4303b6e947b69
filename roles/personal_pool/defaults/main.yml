---
personal_pool_state: started
personal_pool_workers: 3
personal_pool_cpus: 4
personal_pool_source: auto
personal_pool_debian_suite: trixie
personal_pool_tarball_url: ""
personal_pool_tarball_checksum: ""
