package render

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/amounts"
	"github.com/zoperator/zoperator/internal/object"
)

// GuardrailName is the name of a tenant's ResourceQuota, LimitRange and NetworkPolicy.
const GuardrailName = "zoperator"

func resourceQuota(in input) []Object {
	quota := in.Spec.ResourceQuota
	if len(quota) == 0 && in.Share == nil {
		return nil
	}
	if problems := amounts.CheckAt(in.LastLayer(), quota, nil); problems != nil {
		return []Object{unrenderable(object.ResourceQuota, GuardrailName, problems[0])}
	}
	hard := resourceList(quota)
	if in.Share != nil {
		maps.Copy(hard, in.Share.Hard.DeepCopy())
	}
	return []Object{newObject(object.ResourceQuota, GuardrailName, &corev1.ResourceQuota{Spec: corev1.ResourceQuotaSpec{Hard: hard}})}
}

func limitRange(in input) []Object {
	declared := in.Spec.LimitRange
	if declared == nil {
		return nil
	}
	if problems := amounts.CheckAt(in.LastLayer(), nil, declared); problems != nil {
		return []Object{unrenderable(object.LimitRange, GuardrailName, problems[0])}
	}
	var spec corev1.LimitRangeSpec
	for _, limit := range declared.Limits {
		item := corev1.LimitRangeItem{
			Type: corev1.LimitTypeContainer,
			Min:  resourceList(limit.Min), Max: resourceList(limit.Max),
			Default: resourceList(limit.Default), DefaultRequest: resourceList(limit.DefaultRequest),
		}
		fillGaps(item.Default, item.Max)
		fillGaps(item.DefaultRequest, item.Default)
		fillGaps(item.DefaultRequest, item.Min)
		for _, list := range []*corev1.ResourceList{&item.Min, &item.Max, &item.Default, &item.DefaultRequest} {
			if len(*list) == 0 {
				*list = nil // As it is stored.
			}
		}
		spec.Limits = append(spec.Limits, item)
	}
	if claims := declared.Claims; claims != nil {
		spec.Limits = append(spec.Limits, corev1.LimitRangeItem{Type: corev1.LimitTypePersistentVolumeClaim, Min: storage(claims.Min), Max: storage(claims.Max)})
	}
	return []Object{newObject(object.LimitRange, GuardrailName, &corev1.LimitRange{Spec: spec})}
}

func storage(checked v1alpha1.Quantity) corev1.ResourceList {
	if checked == "" {
		return nil
	}
	return resourceList(map[string]v1alpha1.Quantity{string(corev1.ResourceStorage): checked})
}

func fillGaps(list, from corev1.ResourceList) {
	for name, amount := range from {
		if _, set := list[name]; !set {
			list[name] = amount
		}
	}
}

// resourceList takes amounts that have been checked.
func resourceList(checked map[string]v1alpha1.Quantity) corev1.ResourceList {
	list := make(corev1.ResourceList, len(checked))
	for name, text := range checked {
		amount := resource.MustParse(string(text))
		amount.RoundUp(resource.Milli)
		_ = amount.String() // It then holds its text, as a stored one does, and the two compare faster.
		list[corev1.ResourceName(name)] = amount
	}
	return list
}
