package admissionpolicy

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// LongestToken is below the 3,607 s that the API server may stretch to a year.
const LongestToken = time.Hour

// BaselineRule is one thing that no tenant may do without an exception. Its values are
// only those that break it, and depend on nothing but the object. $evicting lists the priority classes that can evict.
type BaselineRule struct {
	rule
	name      string
	Exception v1alpha1.Exception
	Kinds     []Kind
	// risk follows the name of a value, and remedy is a way out that needs no admin.
	risk, remedy string
	// unless is a CEL condition that lifts the rule.
	unless string
}

// BaselineRules has them all.
var BaselineRules = []BaselineRule{
	externalIPs, externalName, catchAll, preemption, nodeName, wideTolerations, inlineVolumes, pickedVolumes, openIngress, tokenSecret, longToken, ownToken,
}

var externalIPs = BaselineRule{
	name: "externalIPs", Exception: v1alpha1.ExceptionExternalIPs, Kinds: []Kind{Service},
	risk: "can draw other tenants' traffic", remedy: "Use a LoadBalancer or an Ingress",
	rule: rule{
		values:  `$object.spec.?externalIPs.orValue([])`,
		source:  `$object.spec.?externalIPs`,
		count:   sizes("$object.spec.?externalIPs"),
		counted: "externalIPs",
		names:   `'the externalIPs entry "' + v + '"'`,
	},
}

var externalName = BaselineRule{
	name: "externalName", Exception: v1alpha1.ExceptionExternalNames, Kinds: []Kind{Service},
	risk: "lets a shared ingress controller reach other tenants", remedy: "Use the outside name in the application itself",
	rule: rule{
		field:   "serviceTypes",
		values:  `$object.spec.?type.orValue('') == 'ExternalName' ? [$object.spec.?externalName.orValue('')] : []`,
		prepare: `.map(v, 'ExternalName')`,
		allows:  inList,
		names:   serviceTypes.names,
	},
}

// A TLS entry routes nothing, and neither does a service mesh's route at a gateway.
var catchAll = BaselineRule{
	name: "catchAll", Exception: v1alpha1.ExceptionCatchAllRoutes, Kinds: RouteKinds,
	risk: "can catch other tenants' traffic", remedy: "Name each host",
	rule: rule{
		field: "hostnames",
		values: `$object.spec.?parentRefs.orValue([]) != [] && $object.spec.parentRefs.all(parent, parent.?kind.orValue('') == 'Service') ? [] :
			(` + hostnames.values + `).filter(v, v.matches('^(rule|default)?=([*]|$)'))`,
		source:  hostnames.source,
		count:   hostnames.count,
		counted: hostnames.counted,
		prepare: `.map(v, v == 'default=' ? 'defaultBackend' : v)` + untagged,
		allows:  covered,
		names:   `v == '' ? 'a rule or a route with no host' : v == 'defaultBackend' ? 'a defaultBackend' : 'the wildcard host "' + v + '"'`,
	},
}

var preemption = BaselineRule{
	name: "preemption", Exception: v1alpha1.ExceptionPreemption, Kinds: PodKinds,
	risk: "can evict other tenants' pods", remedy: "Leave it out",
	rule: rule{
		field:  "priorityClasses",
		values: `has($pod.priorityClassName) && $pod.priorityClassName in $evicting ? [$pod.priorityClassName] : []`,
		allows: inList,
		names:  `'the priorityClassName "' + v + '"'`,
		plain:  `!has($pod.priorityClassName) || !($pod.priorityClassName in $evicting)`,
	},
}

var nodeName = BaselineRule{
	name: "nodeName", Exception: v1alpha1.ExceptionAllNodes, Kinds: PodKinds,
	risk: "gets past the taints of nodes that are set aside", remedy: "Use a nodeSelector",
	rule: rule{
		values: `has($pod.nodeName) && $pod.nodeName != '' ? [$pod.nodeName] : []`,
		names:  `'the nodeName "' + v + '"'`,
		// No edit to a pod changes it.
		plain: `!has($pod.nodeName) || oldObject != null`,
	},
}

// anyOrControlPlane matches no key, and the control plane's keys of kubeadm, OpenShift and Rancher.
const anyOrControlPlane = `^(node-role[.]kubernetes[.]io/(control-plane|controlplane|master|etcd))?$`

var wideTolerations = BaselineRule{
	name: "tolerations", Exception: v1alpha1.ExceptionAllNodes, Kinds: PodKinds,
	risk: "reaches nodes that are set aside", remedy: "Give each entry of tolerations the key of a workers' taint",
	rule: rule{
		field:   "tolerations",
		values:  `$pod.?tolerations.orValue([]).filter(t, t.?key.orValue('').matches('` + anyOrControlPlane + `') && t.?effect.orValue('') != 'PreferNoSchedule')`,
		source:  tolerations.source,
		count:   tolerations.count,
		counted: tolerations.counted,
		prepare: `.map(t, t.?key.orValue(''))`,
		allows:  inList,
		names:   tolerations.names,
		plain:   `!has($pod.tolerations) || $pod.tolerations.all(t, has(t.key) && !t.key.matches('` + anyOrControlPlane + `'))`,
	},
}

// Kubernetes adds no more of these. hostPath is Pod Security's to refuse, and a CSI driver serves inline volumes only if its admin says so.
var outsideVolumes = listOf([]string{
	"awsElasticBlockStore", "azureDisk", "azureFile", "cephfs", "cinder", "fc", "flexVolume", "flocker", "gcePersistentDisk", "gitRepo", "glusterfs",
	"iscsi", "nfs", "photonPersistentDisk", "portworxVolume", "quobyte", "rbd", "scaleIO", "storageos", "vsphereVolume",
})

var inlineVolumes = BaselineRule{
	name: "inlineVolumes", Exception: v1alpha1.ExceptionStaticVolumes, Kinds: PodKinds,
	risk: "can reach other tenants' data", remedy: "Use a claim of a storage class",
	rule: rule{
		values:  `$pod.?volumes.orValue([]).filter(volume, volume.exists(field, field in ` + outsideVolumes + `))`,
		source:  `$pod.?volumes`,
		count:   sizes("$pod.?volumes"),
		counted: "volumes",
		prepare: `.map(volume, string(volume.filter(field, field != 'name')[0]) + ' volume "' + volume.name + '"')`,
		names:   `'the ' + v`,
		// The API server has checked that a volume has one source.
		plain: `!has($pod.volumes) || $pod.volumes.all(volume, has(volume.projected) || has(volume.configMap) || has(volume.secret) ||
			has(volume.emptyDir) || has(volume.persistentVolumeClaim) || has(volume.downwardAPI) || has(volume.csi))`,
	},
}

var pickedVolumes = BaselineRule{
	name: "pickedVolumes", Exception: v1alpha1.ExceptionStaticVolumes, Kinds: append([]Kind{Claim}, PodKinds...),
	risk: "can bind another tenant's volume", remedy: "Leave the choice to a storage class",
	rule: rule{
		values: `[` + claims + `].map(claims, claims.filter(claim, claim.?spec.?volumeName.orValue('') != '').map(claim, 'volumeName "' + claim.spec.volumeName + '"') +
			claims.filter(claim, ` + sizes("claim.?spec.?selector.?matchExpressions") + ` + claim.?spec.?selector.?matchLabels.orValue({}).size() > 0).map(claim, 'selector'))[0]`,
		source:  `[$object.spec.?volumeClaimTemplates, $pod.?volumes, $object.spec.?volumeName, $object.spec.?selector]`,
		count:   storageClasses.count,
		counted: storageClasses.counted,
		names:   `"a claim's " + v`,
		plain:   storageClasses.plain,
	},
}

// opening says how the ingress rule r lets in more than named peers, and is empty if it does not. Halves of every address count too.
const opening = `(r.?from.orValue([]) == [] ? 'no from' :
	r.from.exists(peer, has(peer.namespaceSelector) && peer.namespaceSelector.?matchLabels.orValue({}).size() == 0 &&
		[peer.namespaceSelector.?matchExpressions.orValue([])].all(all, all.size() > 32 || !all.exists(one, one.operator == 'In'))) ?
		"a namespaceSelector that requires no label's value" :
	r.from.exists(peer, peer.?ipBlock.?cidr.orValue('').matches('/0*[0-7]$')) ? 'an ipBlock wider than /8' : '')`

// isOurs goes by the name, which no member may use.
const isOurs = `$object.metadata.?name.orValue('') == 'zoperator'`

// A quarantine's own admission policy binds everyone meanwhile, and its lift must give back all that it took.
var openIngress = BaselineRule{
	name: "openIngress", Exception: v1alpha1.ExceptionOpenIngress, Kinds: []Kind{NetworkPolicy},
	risk: "lets every tenant in", remedy: "Name each peer, a namespace by its label kubernetes.io/metadata.name. For a chart, turn its NetworkPolicy off, as with networkPolicy.enabled=false",
	unless: `namespaceObject.metadata.?labels[?'` + v1alpha1.LabelClosed + `'].orValue('') == 'true'`,
	rule: rule{
		values: isOurs + ` || !('Ingress' in $object.spec.?policyTypes.orValue([])) ? [] :
			$object.spec.?ingress.orValue([]).filter(r, ` + opening + ` != '').map(r, [dyn(r), dyn($object.spec.?podSelector.orValue({}))])`,
		source:  `$object.spec`,
		count:   fmt.Sprintf(isOurs+` ? 0 : %s > %d ? %[1]s : $object.spec.?ingress.orValue([]).map(r, r.?from.orValue(['']).size()).sum()`, sizes("$object.spec.?ingress"), mostValues),
		counted: "ingress peers",
		prepare: `.map(v, v[0]).map(r, ` + opening + `)`,
		names:   `'an ingress rule with ' + v`,
	},
}

// To name another account in a token Secret is to make a new one.
var tokenSecret = BaselineRule{
	name: "tokenSecret", Exception: v1alpha1.ExceptionLongLivedTokens, Kinds: []Kind{Secret},
	risk: "holds a token that never expires", remedy: "Use kubectl create token, or the token that Kubernetes gives a pod",
	rule: rule{
		values: fmt.Sprintf(`$object.?type.orValue('') == '%s' ? [$object.metadata.?annotations[?'%s'].orValue('')] : []`, corev1.SecretTypeServiceAccountToken, corev1.ServiceAccountNameKey),
		names:  fmt.Sprintf(`'a Secret of the type %s'`, corev1.SecretTypeServiceAccountToken),
	},
}

var longToken = BaselineRule{
	name: "longToken", Exception: v1alpha1.ExceptionLongLivedTokens, Kinds: []Kind{tokenRequest},
	risk: "could outlive your access", remedy: "Ask for 1h or less",
	rule: rule{
		values: fmt.Sprintf(`$object.spec.expirationSeconds > %d ? [string($object.spec.expirationSeconds)] : []`, int(LongestToken.Seconds())),
		names:  `'a token of ' + v + ' s'`,
	},
}

var ownToken = BaselineRule{
	name: "ownToken", Exception: v1alpha1.ExceptionLongLivedTokens, Kinds: []Kind{tokenRequest},
	risk: "could renew its access for ever", remedy: "Use the token that Kubernetes gives a pod",
	rule: rule{
		values: `request.userInfo.username.startsWith('system:serviceaccount:' + request.namespace + ':') ? [''] : []`,
		names:  `'a service account that asks for a token in its own namespace'`,
	},
}
