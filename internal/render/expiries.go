package render

import (
	"encoding/json"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/resolve"
)

// largestExpiries leaves room for the binding's other annotations among its 256 KiB.
const largestExpiries = 255 << 10

// expiry is an entry of AnnotationExpiries.
type expiry struct {
	rbacv1.Subject
	ExpiresAt time.Time `json:"expiresAt"`
}

// recordExpiries returns a binding's annotations. They let access end on time while a pause holds back a later one.
func recordExpiries(grants []resolve.Grant) map[string]string {
	var expiries []expiry
	for _, grant := range grants {
		if !grant.Until.IsZero() {
			expiries = append(expiries, expiry{grant.Subject, grant.Until})
		}
	}
	if len(expiries) == 0 {
		return nil
	}
	if encoded := toJSON(expiries); len(encoded) <= largestExpiries {
		return map[string]string{v1alpha1.AnnotationExpiries: string(encoded)}
	}
	byDigest := map[string]time.Time{}
	for _, entry := range expiries {
		byDigest[subjectDigest(entry.Subject)] = entry.ExpiresAt
	}
	return map[string]string{v1alpha1.AnnotationExpiryDigests: string(toJSON(byDigest))}
}

// readExpiries takes an annotation that is absent or garbled for no expiry.
func readExpiries(annotations map[string]string) func(rbacv1.Subject) time.Time {
	if encoded := annotations[v1alpha1.AnnotationExpiryDigests]; encoded != "" {
		var byDigest map[string]time.Time
		_ = json.Unmarshal([]byte(encoded), &byDigest)
		return func(subject rbacv1.Subject) time.Time { return byDigest[subjectDigest(subject)] }
	}
	var expiries []expiry
	_ = json.Unmarshal([]byte(annotations[v1alpha1.AnnotationExpiries]), &expiries)
	bySubject := make(map[rbacv1.Subject]time.Time, len(expiries))
	for _, entry := range expiries {
		bySubject[entry.Subject] = entry.ExpiresAt
	}
	return func(subject rbacv1.Subject) time.Time { return bySubject[subject] }
}

func subjectDigest(subject rbacv1.Subject) string {
	return digest(subject.Kind, subject.Namespace, subject.Name)
}
