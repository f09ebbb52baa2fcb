# Installs the newest shrink in a folder of wheels, even over a later one. Then it applies a policy tree,
# schedules the daily job, runs that once and brings back its report. It fails where the audit does.
#
#   ansible-playbook -i HOSTS recipes/playbook.yml -e wheels=FOLDER -e policy=FOLDER -e reports=FOLDER
#
# The folders are relative to where you run it. `-e version=0.2.0` chooses among several wheels.
- name: Roll out shrink
  hosts: all
  become: true
  vars:
    agents: [claude, codex]
    requirements: active,unmodified,redaction,retention,org-policy
    users: [] # accounts that cannot be listed
    version: "*"
    python: python3
    staging: /opt/shrink-staging
    is_recent: -c 'import sys; sys.exit(sys.version_info < (3, 11))'
  tasks:
    - name: Clear what was copied last time, so that a deleted file does not stay
      ansible.builtin.file:
        path: "{{ staging }}/{{ item }}"
        state: absent
      loop: [wheels, policy]
      changed_when: false

    - name: Copy the wheels and the policy tree
      ansible.builtin.copy:
        src: "{{ item.value | expanduser | realpath }}/"
        dest: "{{ staging }}/{{ item.key }}/"
        mode: "0644"
        directory_mode: "0755"
      loop: "{{ {'wheels': wheels, 'policy': policy} | dict2items }}"
      changed_when: false

    - name: Install the wheel, in a virtual environment that everyone can read
      ansible.builtin.shell: |
        set -eu; umask 022
        wheel=$(find {{ staging }}/wheels -name 'shrink_policy-{{ version }}-*.whl' | sort -V | tail -n 1)
        [ -n "$wheel" ] || { echo "The folder of wheels has no shrink_policy-{{ version }}" >&2; exit 1; }
        if ! /opt/shrink/bin/python {{ is_recent }} || [ ! -x /opt/shrink/bin/pip ]; then
          {{ python }} {{ is_recent }} || { echo "Name a Python 3.11 or later with -e python=PATH" >&2; exit 1; }
          {{ python }} -m venv --clear /opt/shrink
        fi
        /opt/shrink/bin/pip install --no-index --find-links {{ staging }}/wheels "$wheel"
      register: installed
      changed_when: "'Successfully installed' in installed.stdout"

    - name: Put it on the PATH
      ansible.builtin.file:
        src: /opt/shrink/bin/shrink
        dest: /usr/local/bin/shrink
        state: link

    - name: Check, test and apply the tree
      ansible.builtin.command: /usr/local/bin/shrink apply {{ staging }}/policy
      register: applied
      changed_when: "'already up to date' not in applied.stdout"

    - name: Set the agents up for every user
      ansible.builtin.command:
        argv: "{{ ['/usr/local/bin/shrink', 'install', '--system'] + agents }}"
      register: hosts_set_up
      changed_when: "'Restart' in hosts_set_up.stdout"

    - name: Install the daily job
      ansible.builtin.copy:
        src: daily/shrink-daily.sh
        dest: /usr/local/bin/shrink-daily
        mode: "0755"

    - name: Tell it what to require
      ansible.builtin.copy:
        content: |
          REQUIRE={{ requirements | quote }}
          USERS={{ (users if users is string else users | join(',')) | quote }}
        dest: /etc/shrink-daily.conf
        mode: "0644"

    - name: See whether systemd is running
      ansible.builtin.stat:
        path: /run/systemd/system
      register: systemd

    - name: Schedule the job
      when: systemd.stat.exists
      block:
        - name: Install its units
          ansible.builtin.copy:
            src: daily/shrink-daily.{{ item }}
            dest: /etc/systemd/system/
            mode: "0644"
          loop: [service, timer]

        - name: Start its timer
          ansible.builtin.systemd:
            name: shrink-daily.timer
            enabled: true
            state: started
            daemon_reload: true

    - name: Run it now
      ansible.builtin.command: /usr/local/bin/shrink-daily
      register: audit
      changed_when: false
      failed_when: false

    - name: Read its report
      ansible.builtin.slurp:
        src: /var/log/shrink/report.json
      register: report
      failed_when: false

    - name: Make the folder of reports
      ansible.builtin.file:
        path: "{{ reports | expanduser | realpath }}"
        state: directory
      delegate_to: localhost
      become: false

    - name: Keep the report for `shrink fleet`
      ansible.builtin.copy:
        content: "{{ report.content | b64decode }}"
        dest: "{{ reports | expanduser | realpath }}/{{ inventory_hostname }}.json"
        mode: "0600"
      when: report.content is defined
      delegate_to: localhost
      become: false
      changed_when: false

    - name: Fail if the audit did
      ansible.builtin.fail:
        msg: "{{ audit.stderr_lines }}"
      when: audit.rc != 0
