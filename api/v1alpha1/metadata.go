package v1alpha1

const (
	// Domain is the domain of the operator's label and annotation keys.
	Domain = "userconfig.myoperator.01cloud.io"

	// UserConfigCRD is the name of the UserConfig CustomResourceDefinition.
	UserConfigCRD = "userconfigs.myoperator.01cloud.io"

	// TenantNamespaceCRD is the name of the TenantNamespace CustomResourceDefinition.
	TenantNamespaceCRD = "tenantnamespaces.myoperator.01cloud.io"

	// TenantWakeupCRD is the name of the TenantWakeup CustomResourceDefinition.
	TenantWakeupCRD = "tenantwakeups.myoperator.01cloud.io"

	// DirectoryNamespace is where a member's SelfSubjectRulesReview names its tenants' namespaces.
	DirectoryNamespace = "zoperator-directory"
	// DirectoryGroup is the API group of those rules. Nothing serves it, so they allow nothing.
	DirectoryGroup = "directory.myoperator.01cloud.io"

	// Finalizer holds a UserConfig until its deletion policy has been carried out.
	Finalizer = Domain + "/finalizer"
)

// Labels.
const (
	// LabelManagedBy is on every managed object, with the value ManagedBy.
	LabelManagedBy = "app.kubernetes.io/managed-by"
	// ManagedBy is the value of LabelManagedBy.
	ManagedBy = "userconfig-operator"
	// LabelName is on every managed object but a further Namespace, and names its UserConfig.
	LabelName = Domain + "/name"
	// LabelTenant is on each Namespace of a tenant, and names its UserConfig.
	LabelTenant = Domain + "/tenant"
	// LabelNamespace is on each Namespace of a tenant, and holds its short name, or HomeName.
	LabelNamespace = Domain + "/namespace"
	// LabelRequested is "true" on a Namespace that a TenantNamespace asked for.
	LabelRequested = Domain + "/requested"
	// LabelBaseline is "true" on a Namespace in which the baseline holds.
	LabelBaseline = Domain + "/baseline"
	// LabelGuard is "true" on a Namespace that is under the guard.
	LabelGuard = Domain + "/guard"
	// LabelLocked is "true" on a guarded Namespace whose own service accounts may write nothing in it.
	LabelLocked = Domain + "/locked"
	// LabelClosed is "true" on a Namespace from the start of a quarantine until all that it closed there is given back.
	LabelClosed = Domain + "/closed"
	// LabelApplied is "true" on an object that the manager applies server-side. Members cannot write one.
	LabelApplied = Domain + "/applied"
	// LabelShareable is "true" on a Secret or ConfigMap that tenants' copies may name. An admin sets it.
	LabelShareable = Domain + "/shareable"
	// LabelStayAwake is "true" on a pod, a workload or a CronJob that sleep leaves running. Members set it.
	LabelStayAwake = Domain + "/stay-awake"
	// LabelPrefixAggregateTo, followed by a role, is "true" on a ClusterRole that extends that role and those above it.
	LabelPrefixAggregateTo = Domain + "/aggregate-to-"
	// LabelPrefixGroup, followed by an entry of identity.groups, is "true" on the home namespace.
	LabelPrefixGroup = "group." + Domain + "/"
	// LabelPrefixLabel, followed by an entry of identity.labels, is "true" on the home namespace.
	LabelPrefixLabel = "label." + Domain + "/"
)

// Annotations that an admin sets.
const (
	// AnnotationAdopt on a Namespace names the UserConfig that may adopt it.
	AnnotationAdopt = Domain + "/adopt"
	// AnnotationAllowDeletion must be "true" on a tenant's Namespace for anyone to delete it.
	AnnotationAllowDeletion = Domain + "/allow-deletion"
	// AnnotationPaused, when "true" on a UserConfig, stops its reconciliation.
	AnnotationPaused = Domain + "/paused"
	// AnnotationHealth, when "ignore" on an object of a template or one that an add-on has applied server-side, keeps its status out of its tenant's.
	AnnotationHealth = Domain + "/health"
	// AnnotationUninstall on the manager's ServiceAccount holds the policy of an
	// uninstall that has begun. It goes with the account, so a reinstall starts afresh.
	AnnotationUninstall = Domain + "/uninstall"
)

// AnnotationUsernamePrefix on the manager's ServiceAccount repeats its --username-prefix, for an uninstall from outside.
const AnnotationUsernamePrefix = Domain + "/username-prefix"

// Annotations that the manager keeps on a tenant's Namespace. Tenants cannot
// write there, so these are proof, and they outlive the UserConfig.
const (
	// AnnotationOwner is the name of the UserConfig.
	AnnotationOwner = Domain + "/owner"
	// AnnotationOwnerUID is the UID of the UserConfig.
	AnnotationOwnerUID = Domain + "/owner-uid"
	// AnnotationUsername is identity.username.
	AnnotationUsername = Domain + "/username"
	// AnnotationContact is identity.contact.
	AnnotationContact = Domain + "/contact"
	// AnnotationOrigin is a NamespaceOrigin.
	AnnotationOrigin = Domain + "/origin"
	// AnnotationTakenFrom lists, between commas and the latest first, the tenants that had the namespace before it was taken over, each as name/username.
	AnnotationTakenFrom = Domain + "/taken-from"
	// AnnotationInventory lists, as Kind/name, the objects that the manager may have made inside.
	AnnotationInventory = Domain + "/inventory"
	// AnnotationProfile holds, as JSON, the profile as last applied, to go by while it is missing.
	AnnotationProfile = Domain + "/profile"
	// AnnotationProfiles holds the same for the default profiles and those of spec.profiles, as a list.
	AnnotationProfiles = Domain + "/profiles"
	// AnnotationAddons holds, as JSON, each add-on's version and the version that its Corefile was written for.
	AnnotationAddons = Domain + "/addons"
	// AnnotationTemplated holds, as JSON, the template of each object of the inventory that has one.
	AnnotationTemplated = Domain + "/templated"
	// AnnotationAccountNamespaces identifies each other tenant's namespace that has a service account among the members.
	AnnotationAccountNamespaces = Domain + "/account-namespaces"
	// AnnotationRecreated is when the namespace was made again after it was lost. An admin removes it to clear the warning.
	AnnotationRecreated = Domain + "/recreated"
	// AnnotationOrphaned is "true" once the UserConfig has let go of the namespace.
	AnnotationOrphaned = Domain + "/orphaned"
	// AnnotationRetained is "true" beside AnnotationOrphaned if the members lost their access then.
	AnnotationRetained = Domain + "/retained"
	// AnnotationDeleteAfter is the end of a deletion's grace period, in RFC 3339.
	AnnotationDeleteAfter = Domain + "/delete-after"
	// AnnotationGracePeriod is the length of that period. Without AnnotationDeleteAfter, it says that an admin has called the deletion off.
	AnnotationGracePeriod = Domain + "/grace-period"
	// AnnotationPostponed is the Namespace's own UID once its deadline has been moved for having passed with no manager running.
	AnnotationPostponed = Domain + "/postponed"
	// AnnotationExceptions lists, between commas, the rules of the baseline that are lifted in the Namespace.
	AnnotationExceptions = Domain + "/exceptions"
	// AnnotationBaseline is "true" once the baseline has held, so that a removed LabelBaseline is put back and inherits nothing.
	AnnotationBaseline = Domain + "/baseline"
	// AnnotationPrefixInherited, followed by an exception, names objects that needed it before the baseline held.
	// Once they are gone, it holds the end of the exception, in RFC 3339.
	AnnotationPrefixInherited = "inherited." + Domain + "/"
	// AnnotationEntry holds, as JSON, a further namespace's short name, its entry's deletion settings, and whether that was dropped.
	AnnotationEntry = Domain + "/entry"
	// AnnotationRequest holds, as JSON, the acceptance of the request for the namespace, with its deadline.
	AnnotationRequest = Domain + "/request"
	// AnnotationTemplate holds, as JSON, selfService.template as last applied, to go by once selfService is off.
	AnnotationTemplate = Domain + "/template"
	// AnnotationObjects holds the UIDs and serverChanges of a further namespace's objects, which the status has no room for.
	AnnotationObjects = Domain + "/objects"
	// AnnotationShare holds, as JSON, the namespace's share of the budget, which it keeps until it is gone.
	AnnotationShare = Domain + "/share"
	// AnnotationBudget holds, as JSON, the tenant's budget and the namespace's reserve, for members to read.
	AnnotationBudget = Domain + "/budget"
	// AnnotationPodResources lists the caps that the baseline holds a pod with spec.resources to, such as limits.cpu or max.cpu=2.
	AnnotationPodResources = Domain + "/pod-resources"
	// AnnotationDeferred holds, as JSON, the caps that an upgrade would have been the first to enforce, and a digest of the spec of that time.
	AnnotationDeferred = Domain + "/deferred"
	// AnnotationNudged is set on a workload that lacks pods once its quota has room or its namespace wakes, so that its controller tries again at once.
	AnnotationNudged = Domain + "/nudged"
	// AnnotationQuarantined is "true" on a Namespace in quarantine. It stays if the UserConfig goes.
	AnnotationQuarantined = Domain + "/quarantined"
	// AnnotationQuarantine holds, as JSON, a quarantine that zoperator quarantine set, so that a UserConfig which is made anew gets it back.
	AnnotationQuarantine = Domain + "/quarantine"
	// AnnotationQuarantineKey is a random value beside LabelClosed. Only what was saved with it is given back.
	AnnotationQuarantineKey = Domain + "/quarantine-key"
	// AnnotationGuarded is "true" once the guard has been on, so that a removed LabelGuard is put back.
	AnnotationGuarded = Domain + "/guarded"
	// AnnotationEgress is "restricted" on a guarded Namespace whose NetworkPolicy restricts egress.
	AnnotationEgress = Domain + "/egress"
	// AnnotationSharedRoles on a guarded Namespace lists, between slashes, the Roles that someone else's binding gives to a person. It is * for all.
	AnnotationSharedRoles = Domain + "/shared-roles"
	// AnnotationNamespaces on a home namespace lists the further ones that entries declare, for members to find them.
	AnnotationNamespaces = Domain + "/namespaces"
	// AnnotationHome on a further namespace names its tenant's home namespace.
	AnnotationHome = Domain + "/home"
)

// The keys that the manager keeps on a sleeping Namespace, apart from its record.
const (
	// SleepPrefix begins each of them.
	SleepPrefix = "sleep." + Domain + "/"
	// LabelAsleep is "true" from the start of a sleep until the controllers have been nudged after it.
	LabelAsleep = SleepPrefix + "asleep"
	// AnnotationAsleepUntil is the time of waking, in RFC 3339 with the schedule's offset.
	AnnotationAsleepUntil = SleepPrefix + "until"
	// AnnotationStaysAwake lists, as Kind/name between commas, the workloads whose pods are replaced though nothing on those says so.
	AnnotationStaysAwake = SleepPrefix + "stays-awake"
	// AnnotationSleepReport holds, as JSON, what was stopped and what was left running.
	AnnotationSleepReport = SleepPrefix + "report"
)

// AnnotationSaved holds, as JSON, what a quarantine took out of someone else's RoleBinding or NetworkPolicy.
const AnnotationSaved = Domain + "/saved"

// FieldManager is the operator's name in managedFields, and QuarantineFieldManager that of zoperator quarantine.
const (
	FieldManager           = "zoperator"
	QuarantineFieldManager = "zoperator-quarantine"
)

// Annotations that the manager keeps on the objects it manages.
const (
	// AnnotationObject is the object's own Kind/namespace/name, which a copy of it gets wrong.
	AnnotationObject = Domain + "/object"
	// AnnotationAddon names the add-on that an object belongs to.
	AnnotationAddon = Domain + "/addon"
	// AnnotationRenderedFrom holds, as JSON, all that an object which reads members or tenant.namespaces was rendered from.
	AnnotationRenderedFrom = Domain + "/rendered-from"
	// AnnotationLabels lists the label keys outside Domain that the manager set.
	AnnotationLabels = Domain + "/labels"
	// AnnotationAnnotations lists the annotation keys outside Domain that the manager set.
	AnnotationAnnotations = Domain + "/annotations"
	// AnnotationPullSecrets lists the image pull secrets that the manager gave a ServiceAccount.
	AnnotationPullSecrets = Domain + "/pull-secrets"
	// AnnotationExpiries holds, as JSON, the subjects of a RoleBinding whose access ends.
	AnnotationExpiries = Domain + "/expiries"
	// AnnotationExpiryDigests stands in for AnnotationExpiries where that would be too large. It names subjects by digest.
	AnnotationExpiryDigests = Domain + "/expiry-digests"
	// AnnotationDelivered on a Secret that a tenant declared is its own namespace/name.
	AnnotationDelivered = Domain + "/delivered"
	// AnnotationCopyOf on a copy is its source's namespace/name.
	AnnotationCopyOf = Domain + "/copy-of"
	// AnnotationRetried, in a SealedSecret's template, is when its controller was last made to try again.
	AnnotationRetried = Domain + "/retried"
	// AnnotationInputs is a digest that changes when an external secret must sync again, a Job run again, or an object be applied again.
	AnnotationInputs = Domain + "/inputs"
)
