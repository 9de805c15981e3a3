package main

import (
	"fmt"
	"strings"
)

const tenant = tenantHead + `  resourceQuota: {requests.cpu: "2", requests.memory: 4Gi, pods: 20}
  limitRange: {limits: [{type: Container, max: {cpu: "2", memory: 2Gi}, default: {cpu: 500m, memory: 512Mi}}]}
  permissions: {resources: [{resource: deployment, level: editor}]}
`

const team = tenant + `  budget: {limits.cpu: "20"}
  namespaces: [{name: dev}, {name: test}, {name: staging}, {name: prod, resourceQuota: {limits.cpu: "8"}}]
`

const capsuleTenant = `apiVersion: capsule.clastix.io/v1beta2
kind: Tenant
metadata: {name: team-@@}
spec:
  owners: [{kind: User, name: lead-@@@example.com}]
  limitRanges: {items: [{limits: [{type: Container, defaultRequest: {cpu: 100m}}]}]}
  networkPolicies: {items: [{podSelector: {}, ingress: [{from: [{namespaceSelector: {matchLabels: {capsule.clastix.io/tenant: team-@@}}}]}]}]}
  rules:
  - quota: [{name: all, hard: {requests.cpu: "8", pods: "50"}}]
  - permissions: {bindings: [{clusterRoleName: view, subjects: [{kind: Group, name: readers-@@}]}]}
  - enforce: {action: allow, workloads: {registries: [{exp: '^registry\.example\.com/.*'}]}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: team-@@-dev, labels: {capsule.clastix.io/tenant: team-@@}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: team-@@-test, labels: {capsule.clastix.io/tenant: team-@@}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: team-@@-prod, labels: {capsule.clastix.io/tenant: team-@@}}}
---
`

// status is of the length that kubectl get prints.
var status = "status:\n  state: Active\n  resources:\n" +
	numbered(20, "  - kind: RoleBinding\n    name: zoperator-role-@@\n    status: Success\n    uid: 5d1c2a9e-7b0f-4c3a-9e41-0a6f8d2b7c@@\n")

var growingInputs = []struct {
	name        string
	usual, exit int
	write       func(count int) writeInput
}{
	{"tenants in one file", 1000, 0, fleet("")},
	{"tenants in one file, as JSON", 1000, 0, fleet(" -o json")},
	{"tenants in one file, as YAML", 1000, 0, fleet(" -o yaml")},
	{"tenants in a folder", 1000, 0, func(count int) writeInput {
		return func(f *folder) string {
			for i := range count {
				f.file(fmt.Sprintf("tenants/%d.yaml", i), text(strings.ReplaceAll(tenant, "@@", fmt.Sprint(i))))
			}
			return "plan -f tenants"
		}
	}},
	{"tenants in one List, with status", 1000, 0, func(count int) writeInput {
		return plan(text("apiVersion: v1\nitems:\n"), repeat(count, asItem(tenant+status)), text("kind: List\n"))
	}},
	{"tenants that all change", 1000, 0, func(count int) writeInput {
		return func(f *folder) string {
			f.file("old.yaml", repeat(count, strings.Replace(tenant, "pods: 20", "pods: 10", 1)+"---\n"))
			return fleet(" --from old.yaml")(count)(f)
		}
	}},
	{"teams of five namespaces, with a budget", 200, 0, func(count int) writeInput { return plan(repeat(count, team+"---\n")) }},
	{"Capsule's Tenants of three namespaces", 500, 0, func(count int) writeInput {
		return func(f *folder) string {
			f.file("capsule.yaml", repeat(count, capsuleTenant))
			return "import capsule -f capsule.yaml"
		}
	}},
	{"repeats of one key", 9000, 1, func(count int) writeInput { return plan(text(tenantHead), repeat(count, "  frozen: true\n")) }},
	{"items that each repeat a key", 3000, 0, func(count int) writeInput {
		return plan(text("kind: List\nitems:\n"), repeat(count, "- {kind: A, a: 1, a: 2}\n"))
	}},
	{"documents nested 100 deep", 1000, 0, func(count int) writeInput { return plan(repeat(count, nested(100, "[", "", "]")+"\n---\n")) }},
	{"empty documents", 10_000, 0, func(count int) writeInput { return plan(repeat(count, "---\n")) }},
	{"values in one document", 99_000, 0, func(count int) writeInput { return plan(text("["), repeat(count, "a,"), text("]")) }},
}

func fleet(flags string) func(count int) writeInput {
	return func(count int) writeInput {
		return func(f *folder) string { return plan(repeat(count, tenant+"---\n"))(f) + flags }
	}
}

func asItem(object string) string {
	return "- " + strings.ReplaceAll(strings.TrimSuffix(object, "\n"), "\n", "\n  ") + "\n"
}
