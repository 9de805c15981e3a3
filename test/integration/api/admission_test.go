package api

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/test/internal/fixture"
)

func admit(x *fixture.Tenant, spec string) error {
	return x.API.Create(x.T.Context(), x.Manifest(spec), client.DryRunAll, client.FieldValidation("Strict"))
}

func TestAnInvalidSpecIsRefusedWithItsFieldNamed(t *testing.T) {
	e := fixture.Shared(t)
	x, stored := e.Pick(t), e.Tenant(t, "")
	update := func(spec string) error {
		patch := `[{"op": "replace", "path": "/spec", "value": ` + fixture.AsJSON(t, stored.Manifest(spec).Object["spec"]) + "}]"
		return e.Client.Patch(t.Context(), stored.Blank(), client.RawPatch(types.JSONPatchType, []byte(patch)), client.DryRunAll, client.FieldValidation("Strict"))
	}
	require.NoError(t, admit(x, ""))
	require.NoError(t, update(""))
	for spec, field := range fixture.InvalidSpecs {
		t.Run(spec, func(t *testing.T) {
			for _, err := range []error{admit(x, spec), update(spec)} {
				require.True(t, apierrors.IsInvalid(err) || apierrors.IsBadRequest(err), "got %v", err)
				require.ErrorContains(t, err, field)
			}
		})
	}
}

func TestANameLeavesRoomForItsNamespace(t *testing.T) {
	e := fixture.Shared(t)
	spec := fixture.Identity(fixture.Someone)
	require.ErrorContains(t, admit(e.Named(t, strings.Repeat("a", 54)), spec), "metadata.name")
	require.ErrorContains(t, admit(e.Named(t, "a.b"), spec), "metadata.name")
	e.Named(t, strings.Repeat("a", 53)).Apply(spec).Ready()
}

func TestTheNamespaceNameCannotBeAddedChangedOrRemoved(t *testing.T) {
	e := fixture.Shared(t)
	unnamed, named := e.Tenant(t, ""), e.Tenant(t, fmt.Sprintf("namespace: {name: n%d}", fixture.Serial.Add(1)))
	require.ErrorContains(t, unnamed.TryPatch("spec: {namespace: {name: other}}"), "spec.namespace.name")
	for _, namespace := range []string{"{name: other}", "{name: null}", "null"} {
		require.ErrorContains(t, named.TryPatch("spec: {namespace: "+namespace+"}"), "spec.namespace.name")
	}
}

func TestEveryDocumentedFormIsAdmitted(t *testing.T) {
	x := fixture.Shared(t).Pick(t)
	for _, spec := range []string{
		fixture.Identity(`username: tenant-1, contact: "first.last+tag@sub.example.museum", groups: [viewer, developer], labels: [team-a]`),
		fixture.Identity(`username: "123", contact: "o'neil@localhost"`),
		fixture.SealedEntry(`encryptedData: {username: encrypted-value, password: encrypted-value}`),
		fixture.ExternalEntry(`provider: aws, endpoint: "https://secretsmanager.us-east-1.amazonaws.com", credentials: {accessKey: key, secretKey: secret}`),
		`resourceQuota: {requests.cpu: "1", requests.memory: 1Gi, limits.cpu: "2", limits.memory: 8589934592, pods: 20, count/jobs.batch: 1k,
			requests.nvidia.com/gpu: 2, hugepages-2Mi: 1Gi, gold.storageclass.storage.k8s.io/requests.storage: 1.5Ti, services.nodeports: 0}`,
		fixture.Limit(`max: {cpu: "2", memory: 2Gi}, min: {cpu: 100m, memory: 100Mi}, default: {cpu: 500m, memory: 500Mi}`),
		`networkPolicy: [{allowTrafficFrom: {pods: [{app: frontend}], namespaces: [{environment: prod}]}}, {allowTrafficTo: {pods: [{app: database}]}}]`,
		fixture.Inbound(`anywhere: true, ports: [{name: http-2, protocol: UDP}, {port: 80}]`),
		fixture.ExternalEntry(`clusterStoreRef: {name: company}`),
		"limitRange: {claims: {min: 1Gi, max: 1073741824}}",
		fixture.Inbound(`cidrs: ["2001:db8::/32", 0.0.0.0/0]`),
	} {
		require.NoError(t, admit(x, spec), spec)
	}
}

func TestACommonMistakeGetsASentenceFromTheServerAndFromPlan(t *testing.T) {
	x := fixture.Shared(t).Pick(t)
	for spec, sentence := range map[string]string{
		"resourceQuota: {memory: 8GB}":                                      `"8GB" is not an amount such as 20, 500m, 8G or 8Gi`,
		fixture.Limit("max: {memory: 512 Mi}"):                              `"512 Mi" is not an amount`,
		"deletionGracePeriod: 1w":                                           "must be a duration in whole days, hours, minutes or seconds, such as 90m, 72h or 7d",
		fixture.Identity("username: a@example.com, contact: a@example.com"): "to give access to an email address, set identity.subject or add it to members",
		`policy: {registries: ["https://registry.example.com"]}`:            "must start with a registry's host",
		"policy: {registries: [nginx]}":                                     "must start with a registry's host",
		"policyWarn: {hostnames: [Pay.example.com]}":                        "must be a host name in lower case",
	} {
		err, planned := admit(x, spec), x.Env.Plan(t, fixture.AsJSON(t, x.Manifest(spec).Object)).Errors
		require.ErrorContains(t, err, sentence)
		require.NotContains(t, err.Error(), "should match")
		require.Len(t, planned, 1)
		require.Contains(t, planned[0].Message, sentence)
	}
	require.Contains(t, x.Env.Plan(t, fixture.AsJSON(t, x.Manifest("resourceQuota: {cpu: 0.5}").Object)).Errors[0].Message, "a fraction must be quoted")
}
