entries:
- name: zoperator.v0.1.0
name: stable
package: zoperator
schema: olm.channel
