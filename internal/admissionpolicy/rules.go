package admissionpolicy

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// rule is one check, in pieces of CEL. All of it must compile on Kubernetes 1.31.
type rule struct {
	// field is the list of a policy that it reads.
	field string
	// values lists what an object asks for. $object and $pod stand for the new object and its pod
	// spec, and again for the old ones: only what an update adds is judged. $kind is their kind.
	values string
	// source and count are set where an object can hold any number of values. The first is all that
	// they come from, and the second says how many there are. Neither may loop over a long list.
	source, count string
	// counted words what count counts.
	counted string
	// prepare holds further macros, which leave strings of the values that are judged.
	prepare string
	// entries holds macros for the list's own entries.
	entries string
	// allows judges the value v. $list stands for the list.
	allows string
	// names words the value v for a refusal.
	names string
	// plain is a quick test that holds for most pods which keep the rule, and for none that breaks it. $pod is a Pod's own spec,
	// with at most mostPlain entries in its lists. A pod that passes them all is spared the rules, which saves a third of what they add to its admission.
	plain string
}

// mostPlain keeps the quick tests together well within the cost limit of one expression.
const mostPlain = 32

// isPlain holds for a small Pod that passes each of those quick tests.
func isPlain(tests []string) string {
	size := sizes("pod.?initContainers", "pod.?volumes", "pod.?tolerations", "pod.?nodeSelector")
	all := strings.ReplaceAll(strings.Join(tests, ") && ("), "$pod", "pod")
	return fmt.Sprintf("[dyn(object).spec].all(pod, pod.containers.size() + %s <= %d && (%s))", size, mostPlain, all)
}

const (
	inList      = "v in $list"
	classInList = "(v == '' ? '" + NoClass + "' : v) in $list"
	covered     = `$list.exists(name, v == name || name.startsWith('*.') && v.endsWith(name.substring(1)))`
)

// mostValues bounds what one rule loops over. The API server's time grows with the square of a loop's length.
const mostValues = 500

// untagged drops what stands before the first =. A tag keeps an old value in one place from excusing a new one in another.
const untagged = `.map(v, v.substring(v.indexOf('=') + 1))`

// sizes adds up the lengths of lists that may be missing.
func sizes(lists ...string) string {
	return strings.Join(lists, ".orValue([]).size() + ") + ".orValue([]).size()"
}

var asDockerIO = `.map(v, v.find('^[^/]*') in ` + listOf(hubAliases) + ` ? 'docker.io' + v.find('/.*') : v)`

var registries = rule{
	field: "registries",
	values: `($pod.?containers.orValue([]) + $pod.?initContainers.orValue([]) + $pod.?ephemeralContainers.orValue([])).map(c, c.name + '=' + c.?image.orValue('')) +
		$pod.?volumes.orValue([]).filter(volume, has(volume.image)).map(volume, 'volume/' + volume.name + '=' + volume.image.?reference.orValue(''))`,
	source:  `[$pod.?containers, $pod.?initContainers, $pod.?ephemeralContainers, $pod.?volumes]`,
	count:   sizes("$pod.?containers", "$pod.?initContainers", "$pod.?ephemeralContainers", "$pod.?volumes"),
	counted: "containers and volumes",
	// As container runtimes complete a name. The first part is a host only if it could be no repository's.
	prepare: untagged + `.map(v, v.matches('^([^/]*[.:A-Z][^/]*|localhost)/') ? v : 'docker.io/' + v)
		` + asDockerIO + `.map(v, v.matches('^docker[.]io/[^/]*$') ? 'docker.io/library/' + v.substring(10) : v)`,
	// A paused or orphaned namespace keeps the list as an earlier release wrote it.
	entries: asDockerIO,
	// An image ID would run whatever a node has pulled for others. After a bare host, a colon begins another port.
	allows: `!v.matches('/[.]|^docker[.]io/library/(sha256:|[a-f0-9]{64}$)') &&
		$list.exists(prefix, v.startsWith(prefix) && v.substring(prefix.size()).matches('^(/|$|[:@][^/]*$)') && (prefix.contains('/') || v.startsWith(prefix + '/')))`,
	names: `'the image "' + v + '"'`,
	plain: `!has($pod.ephemeralContainers) && (!has($pod.volumes) || $pod.volumes.all(volume, !has(volume.image))) && [$list].all(prefixes,
		($pod.containers + $pod.?initContainers.orValue([])).all(c, c.image.size() <= 512 && !c.image.matches('(^|/)([.]|sha256:|[a-f0-9]{64}$)') && (c.image.contains('/') ?
			c.image.matches('^[^/]*[.:]') && prefixes.exists(prefix, c.image.startsWith(prefix + '/')) : 'docker.io/library' in prefixes)))`,
}

var hostnames = rule{
	field: "hostnames",
	values: `$kind == 'Ingress' ?
			$object.spec.?rules.orValue([]).map(r, 'rule=' + r.?host.orValue('')) + (has($object.spec.defaultBackend) ? ['default='] : []) +
			$object.spec.?tls.orValue([]).map(tls, tls.?hosts.orValue([]).map(host, string(host)).join(',')).join(',').split(',').filter(host, has($object.spec.tls)).map(host, 'tls=' + host) :
		$kind == 'Route' ?
			[$object.spec.?host.orValue('')].map(host, $object.spec.?wildcardPolicy.orValue('') == 'Subdomain' && host.contains('.') ? '=*' + host.substring(host.indexOf('.')) : '=' + host) :
		$object.spec.?hostnames.orValue([]) == [] ? ['='] : $object.spec.hostnames.map(host, '=' + host)`,
	source: `$object.spec`,
	count: fmt.Sprintf(`$kind != 'Ingress' ? %s : %s + (%s > %d ? %[3]s : $object.spec.?tls.orValue([]).map(tls, %[5]s).sum())`,
		sizes("$object.spec.?hostnames"), sizes("$object.spec.?rules"), sizes("$object.spec.?tls"), mostValues, "tls.?hosts.orValue(['']).size()"),
	counted: "hosts",
	prepare: untagged,
	allows:  covered + ` || v == '' && ` + excepts(v1alpha1.ExceptionCatchAllRoutes),
	names:   `v == '' ? 'a rule, a TLS entry or a defaultBackend with no host' : 'the host "' + v + '"'`,
}

// claims lists a claim itself, or an object's templates of claims.
const claims = `$kind == 'PersistentVolumeClaim' ? [$object] :
	$object.spec.?volumeClaimTemplates.orValue([]) + $pod.?volumes.orValue([]).filter(volume, has(volume.ephemeral)).map(volume, volume.ephemeral.volumeClaimTemplate)`

// The old annotation wins over the field, so both are judged. A template may leave the class to the default.
var storageClasses = rule{
	field: "storageClasses",
	values: `[` + claims + `]
		.map(claims, claims.map(claim, claim.?spec.?storageClassName).filter(class, class.hasValue()).map(class, class.value()) +
			claims.map(claim, claim.?metadata.?annotations[?'volume.beta.kubernetes.io/storage-class']).filter(class, class.hasValue()).map(class, class.value()))
		.map(classes, classes == [] && $kind == 'PersistentVolumeClaim' ? [''] : classes)[0]`,
	source:  `[$object.spec.?volumeClaimTemplates, $pod.?volumes, $object.spec.?storageClassName, $object.metadata.?annotations[?'volume.beta.kubernetes.io/storage-class']]`,
	count:   sizes("$object.spec.?volumeClaimTemplates", "$pod.?volumes"),
	counted: "volumes",
	allows:  classInList,
	names:   `v == '' ? 'a claim with no storage class' : 'the storage class "' + v + '"'`,
	plain:   `!has($pod.volumes) || $pod.volumes.all(volume, !has(volume.ephemeral))`,
}

var ingressClasses = rule{
	field: "ingressClasses",
	values: `[[$object.spec.?ingressClassName, $object.metadata.?annotations[?'kubernetes.io/ingress.class']].filter(class, class.hasValue()).map(class, class.value())]
		.map(classes, classes == [] ? [''] : classes)[0]`,
	allows: classInList,
	names:  `v == '' ? 'an Ingress with no class' : 'the ingress class "' + v + '"'`,
}

// priorityClasses allows the default class, which Kubernetes has given to a pod that names none before a policy sees it.
func priorityClasses(defaultClass string) rule {
	return rule{
		field:  "priorityClasses",
		values: `[$pod.?priorityClassName.orValue('')]`,
		allows: `v in ` + listOf([]string{"", defaultClass}) + ` || ` + inList,
		names:  `'the priority class "' + v + '"'`,
		plain:  `!has($pod.priorityClassName) || $pod.priorityClassName == ` + strconv.Quote(defaultClass) + ` || $pod.priorityClassName in $list`,
	}
}

// An empty list allows the default runtime, or no pod could start.
var runtimeClasses = rule{
	field:  "runtimeClasses",
	values: `has($pod.containers) ? [$pod.?runtimeClassName.orValue('')] : []`,
	allows: classInList + ` || v == '' && $list == []`,
	names:  `v == '' ? 'a pod with no runtimeClassName' : 'the runtime class "' + v + '"'`,
	plain:  `(has($pod.runtimeClassName) ? $pod.runtimeClassName : '` + NoClass + `') in $list`,
}

// Before v1beta2 of the API, a request had its class at the top. A claim has at most 32 requests of 8 alternatives.
var deviceClasses = rule{
	field: "deviceClasses",
	values: `($kind == 'ResourceClaim' ? $object.spec : $object.spec.spec).?devices.?requests.orValue([])
		.map(r, ([r, r.?exactly.orValue({})] + r.?firstAvailable.orValue([])).map(one, string(one.?deviceClassName.orValue(''))).join(','))
		.join(',').split(',').filter(class, class != '')`,
	allows: inList,
	names:  `'the device class "' + v + '"'`,
}

var serviceTypes = rule{
	field:  "serviceTypes",
	values: `[$object.spec.type]`,
	allows: inList,
	names:  `'the Service type "' + v + '"'`,
}

// Kubernetes itself adds these tolerations, to every pod or to a DaemonSet's.
const nodeConditions = `^node[.]kubernetes[.]io/(not-ready|unreachable|unschedulable|network-unavailable|(disk|memory|pid)-pressure)$`

var tolerations = rule{
	field:   "tolerations",
	values:  `$pod.?tolerations.orValue([]).map(t, t.?key.orValue('') + '=' + t.?operator.orValue('') + ':' + t.?value.orValue('') + ':' + t.?effect.orValue(''))`,
	source:  `$pod.?tolerations`,
	count:   sizes("$pod.?tolerations"),
	counted: "tolerations",
	prepare: `.map(v, v.substring(0, v.indexOf('=')))`,
	allows:  `v.matches('` + nodeConditions + `') || ` + inList + ` || v.matches('` + anyOrControlPlane + `') && ` + excepts(v1alpha1.ExceptionAllNodes),
	names:   `v == '' ? 'a toleration of every taint' : 'the toleration "' + v + '"'`,
	plain:   `!has($pod.tolerations) || $pod.tolerations.all(t, has(t.key) && (t.key.matches('` + nodeConditions + `') || t.key in $list))`,
}

// nodeSelector lets a key be missing where, by that CEL condition, it is added later.
func nodeSelector(addedLater string) rule {
	return rule{
		field: "nodeSelector",
		values: `$list.map(entry, entry.split('=')[0]).filter(key, $pod.?nodeSelector[?key].hasValue() || has($pod.containers) && !(` + addedLater + `))
			.map(key, $pod.?nodeSelector[?key].hasValue() ? key + '=' + $pod.nodeSelector[key] : key)`,
		allows: inList,
		names:  `v.contains('=') ? 'the nodeSelector "' + v + '"' : 'a nodeSelector without "' + v + '"'`,
		plain:  `has($pod.nodeSelector) && $list.all(entry, $pod.nodeSelector.exists(key, key + '=' + $pod.nodeSelector[key] == entry))`,
	}
}
