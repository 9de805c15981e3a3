# The rules about quantities, which servers before 1.34 refuse in a CRD. The manager keeps this
# policy too. internal/amounts has the same rules in Go, and a test keeps the two alike.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: zoperator-amounts
  labels: {app.kubernetes.io/managed-by: userconfig-operator}
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
    - {apiGroups: [myoperator.01cloud.io], apiVersions: [v1alpha1], operations: [CREATE, UPDATE], resources: [userconfigs, tenantprofiles], scope: "*"}
  # No line of an expression is indented further: Kustomize would add line breaks there.
  variables:
  # An update is judged only on what it changes, so that a stored mistake blocks no revocation or deletion.
  - name: quota
    expression: dyn(object).spec.?resourceQuota.orValue({})
  - name: changedKeys
    expression: >-
      variables.quota.filter(k, oldObject == null || dyn(oldObject).spec.?resourceQuota[?k] != variables.quota[?k])
  - name: limits
    expression: >-
      oldObject != null && dyn(oldObject).spec.?limitRange == dyn(object).spec.?limitRange ? [] : dyn(object).spec.?limitRange.limits.orValue([])
  - name: amounts
    expression: >-
      variables.changedKeys.map(k, ['spec.resourceQuota.' + k, string(variables.quota[k])]) +
      variables.limits.map(limit, ['min.cpu', 'min.memory', 'defaultRequest.cpu', 'defaultRequest.memory', 'default.cpu', 'default.memory', 'max.cpu', 'max.memory']
      .map(path, path.split('.')).filter(path, limit[?path[0]][?path[1]].hasValue())
      .map(path, ['spec.limitRange.limits[0].' + path.join('.'), string(limit[path[0]][path[1]])]))[?0].orValue([])
  - name: malformed
    expression: >-
      variables.amounts.filter(amount, !amount[1].matches('^(([0-9]{1,18}|[0-9]{0,18}[.][0-9]{1,9})[num]?|([0-9]{1,9}|[0-9]{0,9}[.][0-9]{1,9})([kMG]|[KMG]i)|([0-9]{1,6}|[0-9]{0,6}[.][0-9]{1,9})Ti?|([0-9]{1,3}|[0-9]{0,3}[.][0-9]{1,9})Pi?|[0-7]([.][0-9]{1,9})?Ei?)$'))
      .map(amount, amount[0] + ': "' + amount[1] + '" is not an amount such as 20, 500m, 8G or 8Gi')
  - name: uncountable
    expression: >-
      variables.changedKeys.filter(k, !k.matches('^(requests[.]|limits[.][^/]*$|hugepages-[^/]*$|(cpu|memory|ephemeral-storage)$)|kubernetes[.]io/') &&
      !string(variables.quota[k]).matches('^([0-9]{1,15}|[0-9]{1,6}([.](5|25|75))?([kMG]|[KMG]i)|[0-7]?[0-9]{1,3}([.](5|25|75))?Ti?|[0-7]Pi?)$'))
      .map(k, 'spec.resourceQuota: ' + k + ' takes a whole number of at most 15 digits, such as 20 or 500Gi')
  - name: disordered
    expression: >-
      variables.limits.map(limit, [['min', 'defaultRequest'], ['min', 'default'], ['min', 'max'], ['defaultRequest', 'default'], ['defaultRequest', 'max'], ['default', 'max']]
      .filter(pair, pair[0] in limit && pair[1] in limit && limit[pair[0]].exists(k,
      k in limit[pair[1]] && quantity(string(limit[pair[0]][k])).isGreaterThan(quantity(string(limit[pair[1]][k])))))
      .map(pair, 'spec.limitRange.limits[0].' + pair[0] + ': must not be above ' + pair[1]))[?0].orValue([])
  # quantity() is called only on what is well-formed.
  - name: problems
    expression: "variables.malformed != [] ? variables.malformed : variables.uncountable + variables.disordered"
  validations:
  - expression: variables.problems == []
    message: many amounts in spec.resourceQuota are not valid; write each as 20, 500m, 8G or 8Gi
    messageExpression: variables.problems.join('; ')
    reason: Invalid
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: zoperator-amounts
  labels: {app.kubernetes.io/managed-by: userconfig-operator}
spec:
  policyName: zoperator-amounts
  validationActions: [Deny]
