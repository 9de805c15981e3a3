// Package closure works out what a quarantine takes out of someone else's RoleBinding or NetworkPolicy, and how to give that back. It is pure.
//
// Members can pad these objects, so it reads them as JSON and decodes only the fields that it needs.
package closure

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// Object is a RoleBinding or a NetworkPolicy.
type Object struct {
	Metadata struct {
		Name      string    `json:"name"`
		Namespace string    `json:"namespace"`
		UID       types.UID `json:"uid"`
		// Annotations is a map, since a struct's field would also match a key in another case, which no admission policy guards.
		Annotations   map[string]string           `json:"annotations"`
		ManagedFields []metav1.ManagedFieldsEntry `json:"managedFields"`
	} `json:"metadata"`
	Subjects []rbacv1.Subject `json:"subjects"`
	Spec     Rules            `json:"spec"`
}

// Rules are a NetworkPolicy's, as they were stored. In a patch, a missing list removes the stored one.
type Rules struct {
	Ingress json.RawMessage `json:"ingress"`
	Egress  json.RawMessage `json:"egress"`
}

// Saved is what was taken out of one object.
type Saved struct {
	// Key is the quarantine's, which no member could know beforehand.
	Key      string    `json:"key"`
	Subjects []Subject `json:"subjects,omitempty"`
	Rules    *Rules    `json:"rules,omitempty"`
	// Owners are the field managers that had those fields.
	Owners []metav1.ManagedFieldsEntry `json:"owners,omitempty"`
	// Applied is a digest of what a client-side apply had last declared, if one had.
	Applied string `json:"applied,omitempty"`
}

// Subject has its place too, so that a GitOps tool finds the list as it left it.
type Subject struct {
	rbacv1.Subject
	Index int `json:"index"`
}

// Patch is a merge patch. It names no version, so a member who keeps writing to the object cannot make it fail.
type Patch struct {
	Metadata struct {
		UID           types.UID                   `json:"uid"`
		Annotations   map[string]*string          `json:"annotations,omitempty"`
		ManagedFields []metav1.ManagedFieldsEntry `json:"managedFields,omitempty"`
	} `json:"metadata"`
	Subjects *[]rbacv1.Subject `json:"subjects,omitempty"`
	Spec     *Rules            `json:"spec,omitempty"`
}

// Encode returns the JSON of a Saved or a Patch.
func Encode[T Saved | Patch](value T) []byte {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // All of it was decoded from JSON.
	return bytes.TrimSpace(encoded.Bytes())
}

// Saved returns what the object's annotation holds, if that was saved with the key.
func (o Object) Saved(key string) (saved Saved, found bool) {
	if json.Unmarshal([]byte(o.Metadata.Annotations[v1alpha1.AnnotationSaved]), &saved) != nil || saved.Key != key {
		return Saved{Key: key}, false
	}
	return saved, true
}

// Close returns the patch that closes the object and saves what it takes in an annotation, beside what was saved before.
// Subjects stay only if they are service accounts of a namespace that isPlatform. The patch is nil if the object is closed.
func (o Object) Close(key string, isPlatform func(namespace string) bool) (_ *Patch, _ Saved, platformStays bool) {
	saved, _ := o.Saved(key)
	patch, kept := &Patch{}, []rbacv1.Subject{}
	earlier := subjectsOf(saved.Subjects)
	for index, subject := range o.Subjects {
		if namespace := AccountNamespace(subject, o.Metadata.Namespace); namespace != "" && isPlatform(namespace) {
			kept = append(kept, subject)
		} else if patch.Subjects = &kept; !earlier[subject] {
			saved.Subjects = append(saved.Subjects, Subject{subject, index})
		}
	}
	if hasRules(o.Spec.Ingress) || hasRules(o.Spec.Egress) {
		patch.Spec, saved.Rules = &Rules{}, &o.Spec
	}
	if patch.Subjects == nil && patch.Spec == nil {
		return nil, saved, len(kept) > 0
	}
	saved.Owners, saved.Applied = append(saved.Owners, o.owners()...), o.applied()
	patch.Metadata.UID, patch.Metadata.Annotations = o.Metadata.UID, map[string]*string{v1alpha1.AnnotationSaved: new(string(Encode(saved)))}
	return patch, saved, len(kept) > 0
}

// Reopen returns the patches that give back what was saved, to be sent in order. The last removes the annotation, so a crash between them loses nothing.
func (o Object) Reopen(saved Saved) []Patch {
	var content, last Patch
	content.Metadata.UID, last.Metadata.UID = o.Metadata.UID, o.Metadata.UID
	last.Metadata.Annotations = map[string]*string{v1alpha1.AnnotationSaved: nil}
	// A closed object admits only a file that no longer has what was saved, and no later apply would take that out again.
	if applied := o.applied(); applied != "" && applied != saved.Applied {
		return []Patch{last}
	}
	if content.Spec = saved.Rules; len(saved.Subjects) > 0 {
		content.Subjects = new(o.subjectsWith(saved))
	}
	last.Metadata.ManagedFields = o.handedBack(saved.Owners)
	return []Patch{content, last}
}

func (o Object) applied() string {
	if declared := o.Metadata.Annotations[corev1.LastAppliedConfigAnnotation]; declared != "" {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(declared)))
	}
	return ""
}

func (o Object) subjectsWith(saved Saved) []rbacv1.Subject {
	present := map[rbacv1.Subject]bool{}
	for _, subject := range o.Subjects {
		present[subject] = true
	}
	var subjects []rbacv1.Subject
	rest := o.Subjects
	for _, one := range slices.SortedStableFunc(slices.Values(saved.Subjects), func(a, b Subject) int { return a.Index - b.Index }) {
		before := min(max(one.Index-len(subjects), 0), len(rest))
		if subjects, rest = append(subjects, rest[:before]...), rest[before:]; !present[one.Subject] {
			subjects = append(subjects, one.Subject)
		}
	}
	return append(subjects, rest...)
}

func subjectsOf(saved []Subject) map[rbacv1.Subject]bool {
	set := make(map[rbacv1.Subject]bool, len(saved))
	for _, one := range saved {
		set[one.Subject] = true
	}
	return set
}

// hasRules relies on the API server, which leaves an empty list out.
func hasRules(list json.RawMessage) bool { return len(list) > 0 && string(list) != "null" }

// AccountNamespace returns the namespace whose service accounts a subject of a binding stands for, in any spelling. It is empty for any other subject.
func AccountNamespace(subject rbacv1.Subject, ofBinding string) string {
	switch subject.Kind {
	case rbacv1.ServiceAccountKind:
		if subject.Namespace == "" {
			return ofBinding
		}
		return subject.Namespace
	case rbacv1.UserKind:
		namespace, _, _ := serviceaccount.SplitUsername(subject.Name)
		return namespace
	default:
		if namespace, found := strings.CutPrefix(subject.Name, serviceaccount.ServiceAccountGroupPrefix); found {
			return namespace
		}
		return ""
	}
}
