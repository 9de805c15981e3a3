package access

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const (
	ci          = "serviceAccounts: [{name: ci}]\nmembers: [{kind: User, name: ann, role: admin}, {kind: ServiceAccount, name: ci, role: admin}]\n"
	tokenSecret = "{type: kubernetes.io/service-account-token, metadata: {annotations: {kubernetes.io/service-account.name: ci}}}"
	tenYears    = 10 * 365 * 24 * time.Hour
)

func askForToken(x *fixture.Tenant, as client.Client, lifetime time.Duration) error {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: x.NS, Name: "ci"}}
	request := &authenticationv1.TokenRequest{}
	if lifetime > 0 {
		request.Spec.ExpirationSeconds = new(int64(lifetime.Seconds()))
	}
	return as.SubResource("token").Create(x.T.Context(), account, request)
}

func TestNoTokenOutlivesItsMakerByMoreThanAnHour(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, ci)
	const mayAsk = "create serviceaccounts/token"
	ann, own := x.As("ann").May(mayAsk), x.As("system:serviceaccount:"+x.NS+":ci").May(mayAsk)

	for _, lifetime := range []time.Duration{tenYears, time.Hour + time.Second, 3607 * time.Second} {
		require.ErrorContains(t, askForToken(x, ann, lifetime), "Ask for 1h or less")
	}
	require.NoError(t, askForToken(x, ann, time.Hour))
	require.NoError(t, askForToken(x, ann, 0))
	require.ErrorContains(t, askForToken(x, own, 10*time.Minute), "renew its access")
	require.NoError(t, askForToken(x, e.Client, tenYears), "whoever may create tokens everywhere is exempt")
	for _, writer := range []client.Client{ann, e.Client} {
		require.ErrorContains(t, writer.Create(t.Context(), x.Child("Secret/token").With(tokenSecret)), "add LongLivedTokens to the exceptions")
	}
	x.Child("Secret/ordinary").By(ann).Create("metadata: {annotations: {kubernetes.io/service-account.name: ci}}").Patch("stringData: {a: b}")

	_, stderr, exit := e.Zoperator(t, "", "kubeconfig", x.Name, "--service-account", "ci", "--duration", "1h")
	require.Zero(t, exit, stderr)
	require.Regexp(t, "(?i)pass +tokens", e.MustZoperator(t, "verify", x.Name))
}

func TestAnExceptionInAnyLayerAllowsLongLivedTokensThere(t *testing.T) {
	e := fixture.Shared(t)
	const exception = "exceptions: [LongLivedTokens]"
	profile := e.Profile(t, "serviceAccounts: [{name: ci}]")
	x := e.Tenant(t, ci+"profile: "+profile.Name+"\nnamespaces: [{name: dev, "+exception+"}]")
	dev, ann := x.Further("dev"), x.As("ann").May("create serviceaccounts/token")
	allows := func(in *fixture.Tenant, want bool) {
		t.Helper()
		fixture.Eventually(t, func(c *assert.CollectT) {
			require.Equal(c, want, askForToken(in, ann, tenYears) == nil)
			require.Equal(c, want, ann.Create(t.Context(), in.Child("Secret/probe").With(tokenSecret), client.DryRunAll) == nil)
		})
	}
	allows(dev, true)
	allows(x, false)
	profile.Patch("spec: {" + exception + "}")
	allows(x, true)
	secret := x.Child("Secret/token").By(ann).Create(tokenSecret)
	require.Contains(t, e.MustZoperator(t, "verify", x.Name), "Secret/token in "+x.NS)

	profile.Patch("spec: {exceptions: null}")
	allows(x, false)
	secret.Patch("metadata: {labels: {still: editable}}")
	require.ErrorContains(t, secret.TryPatch("metadata: {annotations: {kubernetes.io/service-account.name: default}}"), "never expires")
	report, _, exit := e.Zoperator(t, "", "verify", x.Ready().Name)
	require.Equal(t, 1, exit)
	require.Regexp(t, "(?i)fail +tokens +Secret/token in "+x.NS, report)
	_, named, _ := e.Zoperator(t, "", "access", x.Name)
	require.Contains(t, named, "Secret/token in "+x.NS+" holds a token of the service account ci")
}

func TestAMissingOrMistypedProfileLosesItsMembers(t *testing.T) {
	e := fixture.Shared(t)
	const spec = "resourceQuota: {pods: 3}, members: [{kind: User, name: ann, role: admin}]"
	deleted, mistyped := e.Profile(t, spec), e.Profile(t, spec)
	x, y := e.Tenant(t, "profile: "+deleted.Name+"\nnamespaces: [{name: dev}]"), e.Tenant(t, "profile: "+mistyped.Name)
	all := []*fixture.Tenant{x, x.Further("dev"), y}
	for _, in := range all {
		in.As("ann").May("get secrets")
	}
	deleted.Delete()
	y.Edit("profile: " + mistyped.Name + "x")
	for _, in := range all {
		in.Fails(v1alpha1.ReasonProfileUnavailable).As("ann").MayNot("get secrets", "list pods")
		in.User().May("list pods")
		require.Equal(t, "3", fixture.Field(in.Child("ResourceQuota/zoperator").Get(), "spec.hard.pods"))
	}
}

func TestNobodyHasAccessToHomeBeforeItsQuotaIsCounted(t *testing.T) {
	x := fixture.Shared(t).Pick(t)
	x.Space().Create("metadata: {annotations: {" + v1alpha1.AnnotationAdopt + ": " + x.Name + "}}")
	probe := x.Child("ResourceQuota/probe").Create("{}")
	lift := x.Refuse("UPDATE", "resourcequotas/status", "true", func() error {
		return x.API.Status().Update(t.Context(), probe.Get(), client.DryRunAll)
	})
	x.Apply("resourceQuota: {pods: 1}").Is(v1alpha1.Deploying, v1alpha1.ReasonProgressing, "count it").Child("RoleBinding/zoperator-viewer").IsAbsent()
	lift()
	x.Edit("resourceQuota: {pods: 2}").Ready().User().May("list pods")
}
