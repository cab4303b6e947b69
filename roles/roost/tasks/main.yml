---
# Unlike a task that is skipped, this starts no process.
- name: Go on if the submit host and roost_home are in order
  ansible.builtin.meta: end_role
  when: roost_home is truthy and roost_submit_host in groups['roost_submit'] | default([roost_submit_host], true)

- name: Check the choice of submit host
  ansible.builtin.fail:
    msg: >-
      roost_submit_host: expected a host of the group roost_submit ({{ groups['roost_submit'] | join(', ') }}),
      found {{ roost_submit_host }}.
  when: groups['roost_submit'] | default([]) | length > 0 and roost_submit_host not in groups['roost_submit']

# Falling back to the default would put results where nobody looks for them.
- name: Refuse a blank roost_home
  ansible.builtin.fail:
    msg: "roost_home: expected a folder on the submit host, such as ~/roost, found nothing."
  when: roost_home is falsy
