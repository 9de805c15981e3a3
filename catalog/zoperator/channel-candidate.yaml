entries:
- name: zoperator.v0.1.0
- name: zoperator.v0.2.0
  replaces: zoperator.v0.1.0
- name: zoperator.v0.3.0
  replaces: zoperator.v0.2.0
name: candidate
package: zoperator
schema: olm.channel
