package status

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/resolve"
)

// Reply is the status that a request is to get.
type Reply struct {
	Request resolve.Request
	Status  v1alpha1.TenantNamespaceStatus
}

// Replies returns one for each request whose status is out of date.
func (t Team) Replies() (replies []Reply) {
	for _, answer := range t.Tenant.Answers {
		request := answer.Request
		status := v1alpha1.TenantNamespaceStatus{ObservedGeneration: request.Generation, Conditions: slices.Clone(request.Status.Conditions)}
		health := object.Waiting("Accepted")
		if i := slices.IndexFunc(t.Reports, func(report Report) bool { return report.Entry.Namespace == answer.Namespace }); i >= 0 {
			if health = t.Reports[i].Health; t.Reports[i].Held {
				status.Namespace = answer.Namespace
			}
			if held := t.Reports[i].Entry.DeletionHeld; held != "" && health.OK() {
				health.Message = "Its lifetime is over. The namespace stays only while " + held
			}
		}
		if answer.Obstacle != nil {
			health = *answer.Obstacle
		}
		if !answer.Deadline.IsZero() {
			status.ExpiresAt = new(metav1.NewTime(answer.Deadline))
		}
		health.Message = shorten(health.Message, longestMessage)
		if setHealth(&status.Conditions, request.Generation, health); !equality.Semantic.DeepEqual(status, request.Status) {
			replies = append(replies, Reply{request, status})
		}
	}
	return replies
}
