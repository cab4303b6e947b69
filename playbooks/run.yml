---
- name: Run the campaigns
  hosts: roost_submit
  gather_facts: false
  pre_tasks:
    - name: Leave out a stage that is done
      ansible.builtin.meta: end_host
      when: __roost_stage_is_done | default(false)
  roles:
    - role: roost.matlab.campaign
      when: inventory_hostname == roost_submit_host
