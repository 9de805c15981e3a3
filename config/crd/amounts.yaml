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
  # A write that leaves the spec as it is, such as a finalizer's, costs the API server nothing here.
  matchConditions:
  - name: spec-changed
    expression: oldObject == null || object.metadata.generation != oldObject.metadata.generation
  # No line of an expression is indented further: Kustomize would add line breaks there.
  variables:
  # A team can have 5,212 amounts, and one variable may cost 1,000,000. So each rule has a variable of its own, and words no message.
  - name: spec
    expression: dyn(object).spec
  - name: oldSpec
    expression: "oldObject == null ? dyn({}) : dyn(oldObject).spec"
  - name: layers
    expression: >-
      [{'field': dyn('spec'), 'new': variables.spec, 'old': variables.oldSpec}] +
      variables.spec.?namespaces.orValue([]).map(entry, {'field': dyn('spec.namespaces[' + entry.name + ']'), 'new': dyn(entry),
      'old': dyn(variables.oldSpec.?namespaces.orValue([]).filter(old, old.name == entry.name)[?0].orValue({}))}) +
      (variables.spec.?selfService.template.hasValue() ? [{'field': dyn('spec.selfService.template'), 'new': variables.spec.selfService.template,
      'old': dyn(variables.oldSpec.?selfService.template.orValue({}))}] : [])
  # An update is judged only on what it changes, so that a stored mistake blocks no revocation or deletion.
  - name: quotas
    expression: >-
      (variables.layers.filter(layer, has(layer.new.resourceQuota))
      .map(layer, {'field': dyn(layer.field + '.resourceQuota'), 'new': layer.new.resourceQuota, 'old': dyn(layer.old.?resourceQuota.orValue({}))}) +
      variables.layers.filter(layer, has(layer.new.reserved))
      .map(layer, {'field': dyn(layer.field + '.reserved'), 'new': layer.new.reserved, 'old': dyn(layer.old.?reserved.orValue({}))}) +
      (has(variables.spec.budget) ? [{'field': dyn('spec.budget'), 'new': variables.spec.budget, 'old': dyn(variables.oldSpec.?budget.orValue({}))}] : []))
      .map(quota, {'field': quota.field, 'amounts': quota.new, 'keys': dyn(quota.new.filter(k, quota.old[?k] != quota.new[?k]))})
  - name: limits
    expression: >-
      variables.layers.filter(layer, layer.new.?limitRange.limits[?0].hasValue() && layer.old.?limitRange != layer.new.?limitRange)
      .map(layer, {'field': dyn(layer.field + '.limitRange.limits[0].'), 'limit': layer.new.limitRange.limits[0]})
  - name: bounds
    expression: >-
      ['min', 'defaultRequest', 'default', 'max'].map(bound, variables.limits.filter(one, bound in one.limit)
      .map(one, {'field': dyn(one.field + bound), 'amounts': one.limit[bound], 'keys': dyn(['cpu', 'memory', 'ephemeral-storage'].filter(k, k in one.limit[bound]))}))
  - name: claims
    expression: >-
      variables.layers.filter(layer, layer.new.?limitRange.claims.hasValue() && layer.old.?limitRange != layer.new.?limitRange)
      .map(layer, {'field': dyn(layer.field + '.limitRange.claims'), 'amounts': layer.new.limitRange.claims, 'keys': dyn(['min', 'max'].filter(k, k in layer.new.limitRange.claims))})
  # Kubernetes 1.31 has no flatten().
  - name: malformed
    expression: >-
      (variables.quotas + variables.bounds[0] + variables.bounds[1] + variables.bounds[2] + variables.bounds[3] + variables.claims)
      .map(one, {'field': one.field, 'amounts': one.amounts, 'keys': dyn(one.keys.filter(k,
      !string(one.amounts[k]).matches('^(([0-9]{1,18}|[0-9]{0,18}[.][0-9]{1,9})[num]?|([0-9]{1,9}|[0-9]{0,9}[.][0-9]{1,9})([kMG]|[KMG]i)|([0-9]{1,6}|[0-9]{0,6}[.][0-9]{1,9})Ti?|([0-9]{1,3}|[0-9]{0,3}[.][0-9]{1,9})Pi?|[0-7]([.][0-9]{1,9})?Ei?)$')))})
      .filter(one, size(one.keys) > 0)
  # A key can be long, and a pattern costs its own length times the text's.
  - name: uncountable
    expression: >-
      variables.quotas.map(one, {'field': one.field, 'keys': dyn(one.keys.filter(k, !(size(string(one.amounts[k])) <= 15 &&
      string(one.amounts[k]).matches('^([0-9]{1,15}|[0-9]{1,6}([.](5|25|75))?([kMG]|[KMG]i)|[0-7]?[0-9]{1,3}([.](5|25|75))?Ti?|[0-7]Pi?)$') ||
      k.indexOf('requests.') == 0 || k.indexOf('kubernetes.io/') >= 0 || k in ['cpu', 'memory', 'ephemeral-storage'] ||
      k.indexOf('/') < 0 && (k.startsWith('limits.') || k.startsWith('hugepages-')))))})
      .filter(one, size(one.keys) > 0)
  - name: disordered
    expression: >-
      variables.limits.map(one, {'field': one.field, 'pairs': dyn([['min', 'defaultRequest'], ['min', 'default'], ['min', 'max'], ['defaultRequest', 'default'], ['defaultRequest', 'max'], ['default', 'max']]
      .filter(pair, pair[0] in one.limit && pair[1] in one.limit && one.limit[pair[0]].exists(k,
      k in one.limit[pair[1]] && quantity(string(one.limit[pair[0]][k])).isGreaterThan(quantity(string(one.limit[pair[1]][k]))))))})
      .filter(one, size(one.pairs) > 0) +
      variables.claims.filter(one, size(one.keys) == 2 && quantity(string(one.amounts.min)).isGreaterThan(quantity(string(one.amounts.max))))
      .map(one, {'field': dyn(string(one.field) + '.'), 'pairs': dyn([['min', 'max']])})
  validations:
  # quantity() is called only on what is well-formed.
  - expression: "size(variables.malformed) > 0 ? false : size(variables.uncountable) + size(variables.disordered) == 0"
    message: many amounts are not valid, and zoperator plan lists them; write each as 20, 500m, 8G or 8Gi
    messageExpression: >-
      (size(variables.malformed) > 0 ?
      variables.malformed.map(one, one.keys.map(k, string(one.field) + '.' + k + ': "' + string(one.amounts[k]) + '" is not an amount such as 20, 500m, 8G or 8Gi').join('; ')) :
      variables.uncountable.map(one, one.keys.map(k, string(one.field) + ': ' + k + ' takes a whole number of at most 15 digits, such as 20 or 500Gi').join('; ')) +
      variables.disordered.map(one, one.pairs.map(pair, string(one.field) + pair[0] + ': must not be above ' + pair[1]).join('; '))).join('; ')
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
