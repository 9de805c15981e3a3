package deletion

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// beginDeletion holds a tenant's deletion in a webhook, which the API server calls after it has looked for finalizers.
func beginDeletion(x *fixture.Tenant) (finish func()) {
	t := x.T
	held, release := context.WithCancel(t.Context())
	var asked, holding atomic.Bool
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&review))
		if asked.Store(true); !*review.Request.DryRun {
			holding.Store(true)
			<-held.Done()
		}
		review.Request, review.Response = nil, &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
		_ = json.NewEncoder(w).Encode(review) // The API server may have given up.
	}))
	t.Cleanup(server.Close)
	authority, err := json.Marshal(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	require.NoError(t, err)
	webhook := x.Env.Object(t, "", "ValidatingWebhookConfiguration/"+x.Name).Create(fmt.Sprintf(`webhooks: [{name: hold.example.com,
		admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 30, failurePolicy: Ignore, clientConfig: {url: %q, caBundle: %s},
		matchConditions: [{name: this, expression: "request.name == '%s'"}],
		rules: [{apiGroups: [%s], apiVersions: ["*"], resources: [userconfigs], operations: [DELETE]}]}]`, server.URL, authority, x.Name, v1alpha1.GroupVersion.Group))
	fixture.Eventually(t, func(c *assert.CollectT) {
		require.NoError(c, x.API.Delete(t.Context(), x.Blank(), client.DryRunAll))
		require.True(c, asked.Load())
	})
	deleted := make(chan error, 1)
	go func() { deleted <- x.API.Delete(t.Context(), x.Blank()) }()
	fixture.Eventually(t, func(c *assert.CollectT) { require.True(c, holding.Load()) })
	return func() {
		release()
		require.NoError(t, <-deleted)
		x.IsAbsent()
		webhook.Delete()
	}
}

func addsFinalizer(r harness.Request) bool { return r.Resource == "userconfigs" && r.Verb == "patch" }

func isRetained(c *assert.CollectT, namespace *unstructured.Unstructured) {
	require.NotEmpty(c, namespace.GetAnnotations()[v1alpha1.AnnotationRetained])
}

func TestAccessEndsThoughTheAPIServerOverlooksTheFinalizer(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	e.Tenant(t, "") // A webhook has 30 s at most, which the manager's start must not use up.
	hanging := e.Hang(t, addsFinalizer)
	x := e.Pick(t).Apply("{" + fixture.Developers + ", namespaces: [{name: dev}]}")
	finish := beginDeletion(x)
	hanging.Release()
	dataSurvives := x.Ready().KeepData()
	finish()

	for _, in := range []*fixture.Tenant{x, x.Further("dev")} {
		in.Space().Becomes(isRetained)
		x.Developer().In(in).MayNot("list pods")
	}
	dataSurvives()
	x.Apply("{" + fixture.Developers + "}").Ready().Developer().May("create pods")
	dataSurvives()
}

func TestNothingIsGrantedOnceSuchATenantIsGoneThoughTheWatchLags(t *testing.T) {
	e := fixture.Exclusive(t)
	var lag sync.RWMutex
	var patched atomic.Bool
	begun, patch := context.WithCancel(t.Context())
	gone, answer := context.WithCancel(t.Context())
	e.Proxy.Intercept(func(asked harness.Request, w http.ResponseWriter, r *http.Request, next http.Handler) {
		switch {
		case asked.Resource == "userconfigs" && asked.Verb == "watch":
			next.ServeHTTP(laggingWriter{w, &lag}, r)
		case addsFinalizer(asked) && !patched.Load():
			<-begun.Done()
			lag.Lock()
			_, deliver := fixture.Withheld(w, r, next)
			patched.Store(true)
			<-gone.Done()
			deliver()
		default:
			next.ServeHTTP(w, r)
		}
	})
	x := e.RunManager(t).Pick(t).Apply("{" + fixture.Developers + ", resourceQuota: {pods: 1}}")
	finish := beginDeletion(x)
	patch()
	fixture.Eventually(t, func(c *assert.CollectT) { require.True(c, patched.Load()) })
	catchUp := sync.OnceFunc(lag.Unlock)
	defer catchUp()
	finish()
	answer()

	x.Child("ResourceQuota/zoperator").Becomes(fixture.QuotaIsCounted)
	e.Idle(t, 1)
	x.Child("RoleBinding/zoperator-developer").IsAbsent()
	catchUp()
	x.Space().Becomes(isRetained)
}
