package render

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render/template"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// An object that reads members or tenant.namespaces carries all that it was rendered from. So a revocation
// needs no template, and goes by the last one that the API server took, also after a restart.

// renderedFrom is the value of AnnotationRenderedFrom.
type renderedFrom struct {
	Object json.RawMessage `json:"object"`
	// Values has the other variables that the object reads. Fractions names those whose type JSON would lose.
	Values    template.Values `json:"values,omitempty"`
	Fractions []string        `json:"fractions,omitempty"`
	access
}

// access is the part of a template's input that revocations change.
type access struct {
	Grants     []grant          `json:"members,omitempty"`
	Namespaces []resolve.Served `json:"namespaces,omitempty"`
}

type grant struct {
	rbacv1.Subject
	Role  v1alpha1.TenantRole `json:"role"`
	Until time.Time           `json:"until,omitzero"`
}

func accessOf(ns resolve.Namespace) access { return newAccess(ns.Grants, ns.Served()) }

func newAccess(grants resolve.Grants, namespaces []resolve.Served) access {
	a := access{Namespaces: namespaces}
	for _, one := range grants.TenantRoles().List {
		a.Grants = append(a.Grants, grant{one.Subject, one.Role, one.Until})
	}
	return a
}

func (a access) grants() (grants resolve.Grants) {
	for _, one := range a.Grants {
		grants.List = append(grants.List, resolve.Grant{Subject: one.Subject, Role: one.Role, Until: one.Until})
	}
	return grants
}

func (a access) addTo(values template.Values) template.Values {
	members, namespaces := []map[string]string{}, []map[string]string{}
	for _, one := range a.grants().Largest() {
		members = append(members, map[string]string{"kind": one.Subject.Kind, "name": one.Subject.Name, "namespace": one.Subject.Namespace, "role": string(one.Role)})
	}
	for _, one := range a.Namespaces {
		namespaces = append(namespaces, map[string]string{"name": one.Name, "short": one.Short})
	}
	values[template.Members], values[template.Namespaces] = members, namespaces
	return values
}

// noteOrigin does nothing to an object that is no access.
func noteOrigin(obj *Object, compiled *template.Object, values template.Values, a access) {
	from := renderedFrom{Object: compiled.Source, Values: template.Values{}}
	for _, name := range compiled.Reads {
		switch name {
		case template.Members:
			obj.Members, from.Grants = true, a.Grants
		case template.Namespaces:
			obj.Namespaces, from.Namespaces = true, a.Namespaces
		default:
			from.Values[name] = values[name]
			if _, fraction := values[name].(float64); fraction {
				from.Fractions = append(from.Fractions, name)
			}
		}
	}
	if obj.IsAccess() && obj.Body != nil {
		obj.Body.SetAnnotations(overlay(obj.Body.GetAnnotations(), map[string]string{v1alpha1.AnnotationRenderedFrom: string(toJSON(from))}))
	}
}

func originOf(obj object.Object) (from renderedFrom, has bool) {
	from.Values = template.Values{}
	if obj == nil || utiljson.Unmarshal([]byte(object.Annotation(obj, v1alpha1.AnnotationRenderedFrom)), &from) != nil {
		return renderedFrom{}, false
	}
	for _, name := range from.Fractions {
		if whole, isWhole := from.Values[name].(int64); isWhole {
			from.Values[name] = float64(whole)
		}
	}
	return from, true
}

// Widens reports whether the declared object names a member or a namespace that the live one, which may be nil, does not.
func Widens(live, declared object.Object) bool {
	was, _ := originOf(live)
	will, _ := originOf(declared)
	had := was.grants().Set()
	return slices.ContainsFunc(will.grants().List, func(one resolve.Grant) bool { return !had.Covers(one) }) || len(among(will.Namespaces, was.Namespaces)) < len(will.Namespaces)
}

// among returns those of the namespaces that are also in others.
func among(namespaces, others []resolve.Served) []resolve.Served {
	names := make(map[string]bool, len(others))
	for _, other := range others {
		names[other.Name] = true
	}
	return slices.DeleteFunc(slices.Clone(namespaces), func(one resolve.Served) bool { return !names[one.Name] })
}

// Tightened renders a live object anew, without the members and the namespaces that it must lose. The body is nil if there are none.
func Tightened(ns resolve.Namespace, ref object.Ref, live object.Object) (object.Object, error) {
	from, has := originOf(live)
	if !has {
		return nil, nil
	}
	left := newAccess(ns.Tightened(from.grants()), among(from.Namespaces, ns.Served()))
	if len(left.Namespaces) == len(from.Namespaces) && slices.Equal(left.grants().Largest(), from.grants().Largest()) {
		return nil, nil
	}
	compiled, err := template.Restore(from.Object, from.Values)
	if err != nil {
		return nil, err
	}
	body, err := compiled.Render(template.NewEvaluation(left.addTo(from.Values)))
	if err != nil {
		return nil, err
	}
	if body.GetName() != ref.Name || compiled.GroupKind() != ref.Kind.GroupKind() {
		return nil, fmt.Errorf("its annotation %s is another object's", v1alpha1.AnnotationRenderedFrom)
	}
	obj := Object{Ref: ref, Body: body}
	noteOrigin(&obj, compiled, from.Values, left)
	input{Namespace: ns}.stamp(obj)
	return body, nil
}

// Lacks reports whether a live object reads tenant.namespaces, and was rendered without this one.
func Lacks(live object.Object, recorded tenancy.Templated, namespace string) bool {
	from, _ := originOf(live)
	return recorded.Namespaces && len(among(from.Namespaces, []resolve.Served{{Name: namespace}})) == 0
}
