package importer

import (
	"maps"
	"regexp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/amounts"
)

// These are Kubernetes' types with the amounts left as text, since a huge exponent hangs its parser.
type (
	resourceQuota struct {
		metav1.ObjectMeta `json:"metadata"`
		Spec              quotaSpec `json:"spec"`
	}
	quotaSpec struct {
		Hard          v1alpha1.Quota        `json:"hard"`
		Scopes        []string              `json:"scopes,omitempty"`
		ScopeSelector *corev1.ScopeSelector `json:"scopeSelector,omitempty"`
	}
	limitRange struct {
		metav1.ObjectMeta `json:"metadata"`
		Spec              limitsSpec `json:"spec"`
	}
	limitsSpec struct {
		Limits []limit `json:"limits"`
	}
	limit struct {
		Type           corev1.LimitType `json:"type"`
		Min            v1alpha1.Quota   `json:"min,omitempty"`
		Max            v1alpha1.Quota   `json:"max,omitempty"`
		Default        v1alpha1.Quota   `json:"default,omitempty"`
		DefaultRequest v1alpha1.Quota   `json:"defaultRequest,omitempty"`
		Ratio          v1alpha1.Quota   `json:"maxLimitRequestRatio,omitempty"`
	}
)

func (q quotaSpec) scoped() bool {
	return len(q.Scopes) > 0 || q.ScopeSelector != nil && len(q.ScopeSelector.MatchExpressions) > 0
}

var parsable = regexp.MustCompile(`^[+]?[0-9.]{1,24}([A-Za-z]{0,2}|[eE][-+]?[0-9]{1,2})$`)

// amountOf also returns the amount as a UserConfig takes it, which is nothing if it takes none.
func amountOf(key string, text v1alpha1.Quantity) (resource.Quantity, v1alpha1.Quantity) {
	if !parsable.MatchString(string(text)) {
		return resource.Quantity{}, ""
	}
	amount, err := resource.ParseQuantity(string(text))
	for _, form := range []v1alpha1.Quantity{text, v1alpha1.Quantity(new(amount.DeepCopy()).AsDec().String()), v1alpha1.Quantity(strconv.FormatInt(amount.Value(), 10))} {
		if taken, refusal := amounts.Parse("", key, form); err == nil && refusal == nil && taken.Cmp(amount) == 0 {
			return amount, form
		}
	}
	return resource.Quantity{}, ""
}

// The ways to choose between two amounts for one key.
const (
	lower  = -1
	first  = 0
	higher = 1
)

// merge adds amounts to those that are there. It reports whether it has lost none.
func (d *draft) merge(into v1alpha1.Quota, where string, more v1alpha1.Quota, choice int) (whole bool) {
	whole = true
	for _, key := range slices.Sorted(maps.Keys(more)) {
		amount, text := amountOf(key, more[key])
		present, _ := amountOf(key, into[key])
		switch order := amount.Cmp(present); {
		case text == "":
			whole = false
			d.differs(where, "%s has the amount %.40q, which a UserConfig cannot have. It is left out", key, more[key])
		case into[key] == "", order == choice && choice != first:
			into[key] = text
		case choice == first && order != 0:
			whole = false
			d.differs(where, "%s is %s here and %s in an earlier entry, which wins", key, text, into[key])
		}
	}
	return whole
}

// addQuota takes the lower of two limits, as Kubernetes does. It reports whether all was taken.
func (d *draft) addQuota(into v1alpha1.Quota, where string, quota quotaSpec) bool {
	if quota.scoped() {
		d.differs(where, "a quota with scopes has no equal. It limits nothing unless you keep it as an object of your own")
		return false
	}
	return d.merge(into, where, quota.Hard, lower)
}

// bounds gathers the entries of several LimitRanges.
type bounds struct{ container, claims limit }

func newBounds() bounds {
	blank := func() limit {
		return limit{Min: v1alpha1.Quota{}, Max: v1alpha1.Quota{}, Default: v1alpha1.Quota{}, DefaultRequest: v1alpha1.Quota{}}
	}
	return bounds{blank(), blank()}
}

// addLimits reports whether all was taken.
func (d *draft) addLimits(all bounds, where string, spec limitsSpec) (whole bool) {
	whole = true
	lose := func(format string, args ...any) {
		whole = false
		d.differs(where, format+" has no equal. It limits nothing unless you keep the LimitRange as an object of your own", args...)
	}
	for _, entry := range spec.Limits {
		into, keys := all.container, []string{"cpu", "memory", "ephemeral-storage"}
		if entry.Type == corev1.LimitTypePersistentVolumeClaim {
			into, keys = all.claims, []string{"storage"}
		} else if entry.Type != corev1.LimitTypeContainer {
			lose("the type %q", entry.Type)
			continue
		}
		if len(entry.Ratio) > 0 {
			lose("maxLimitRequestRatio")
		}
		for _, part := range []struct {
			into, from v1alpha1.Quota
			choice     int
		}{{into.Min, entry.Min, higher}, {into.Max, entry.Max, lower}, {into.Default, entry.Default, first}, {into.DefaultRequest, entry.DefaultRequest, first}} {
			known := v1alpha1.Quota{}
			for _, key := range slices.Sorted(maps.Keys(part.from)) {
				if slices.Contains(keys, key) {
					known[key] = part.from[key]
				} else {
					lose("a limit on %q", key)
				}
			}
			whole = d.merge(part.into, where, known, part.choice) && whole
		}
	}
	return whole
}

// limitRange returns nil if nothing is bounded.
func (b bounds) limitRange() *v1alpha1.LimitRange {
	var limits v1alpha1.LimitRange
	if c := b.container; len(c.Min)+len(c.Max)+len(c.Default)+len(c.DefaultRequest) > 0 {
		limits.Limits = []v1alpha1.Limit{{
			Type: string(corev1.LimitTypeContainer), Min: v1alpha1.ComputeResources(c.Min), Max: v1alpha1.ComputeResources(c.Max),
			Default: v1alpha1.ComputeResources(c.Default), DefaultRequest: v1alpha1.ComputeResources(c.DefaultRequest),
		}}
	}
	if len(b.claims.Min)+len(b.claims.Max) > 0 {
		limits.Claims = &v1alpha1.ClaimLimits{Min: b.claims.Min["storage"], Max: b.claims.Max["storage"]}
	}
	if limits.Limits == nil && limits.Claims == nil {
		return nil
	}
	return &limits
}
