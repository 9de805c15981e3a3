entries:
- name: zoperator.v0.1.0
name: fast
package: zoperator
schema: olm.channel
