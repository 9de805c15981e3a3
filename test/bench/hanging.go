package main

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	hangingTenants = 100
	// hangingSpan is long enough for the hanging revocations to time out, and be tried again.
	hangingSpan = 20 * time.Second
)

// measureHanging revokes while an admission webhook answers no write in 100 other
// namespaces, where each tenant has both a new quota and a revocation of its own pending.
func (f *fleet) measureHanging(ctx context.Context, samples int) error {
	var calls atomic.Int64
	released := make(chan struct{})
	webhook := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		select {
		case <-released:
		case <-r.Context().Done():
		}
	}))
	webhook.Config.ErrorLog = log.New(io.Discard, "", 0)
	webhook.StartTLS()
	defer webhook.Close()
	defer close(released)

	stuck := min(hangingTenants, f.size/4)
	configuration := webhookFor(webhook, stuck)
	if err := f.Client.Create(ctx, configuration); err != nil {
		return err
	}
	err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		// It hangs once the webhook is in force.
		_ = f.Client.Create(ctx, &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: tenant(0).NamespaceName(), Name: "probe"}}, client.DryRunAll)
		return calls.Swap(0) > 0, nil
	})
	edit := client.RawPatch(types.MergePatchType, []byte(`{"spec": {"clusterRoles": [], "resourceQuota": {"services": 1}}}`))
	err = errors.Join(err,
		inParallel(ctx, stuck, func(ctx context.Context, i int) error { return f.Client.Patch(ctx, tenant(i), edit) }),
		// This one waits its turn behind a burst of real work, however quickly that would end.
		f.sample(ctx, fmt.Sprintf("revocation right behind %d that will hang", stuck), 1, f.revoke),
		wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) { return calls.Load() >= int64(stuck), nil }),
		f.sample(ctx, fmt.Sprintf("revocation while %d tenants' writes hang", stuck), samples, func(ctx context.Context, i int) (time.Duration, error) {
			time.Sleep(hangingSpan / time.Duration(samples))
			return f.revoke(ctx, i)
		}),
	)
	return errors.Join(err, f.Client.Delete(ctx, configuration))
}

func webhookFor(server *httptest.Server, tenants int) *admissionv1.ValidatingWebhookConfiguration {
	namespaces := metav1.LabelSelectorRequirement{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpIn}
	for i := range tenants {
		namespaces.Values = append(namespaces.Values, tenant(i).NamespaceName())
	}
	return &admissionv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "hanging"}, Webhooks: []admissionv1.ValidatingWebhook{{
		Name:         "hanging.example.com",
		ClientConfig: admissionv1.WebhookClientConfig{URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})},
		Rules: []admissionv1.RuleWithOperations{{
			Operations: []admissionv1.OperationType{admissionv1.OperationAll},
			Rule:       admissionv1.Rule{APIGroups: []string{"*"}, APIVersions: []string{"*"}, Resources: []string{"resourcequotas", "rolebindings"}},
		}},
		NamespaceSelector: &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{namespaces}},
		TimeoutSeconds:    new(int32(30)), SideEffects: new(admissionv1.SideEffectClassNone), AdmissionReviewVersions: []string{"v1"},
	}}}
}
