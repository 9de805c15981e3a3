package v1alpha1

// Condition types. All but Ready are present only while they are true.
const (
	// ConditionReady is true when everything in the present generation is in place and healthy.
	ConditionReady = "Ready"
	// ConditionReconciling is true while something is on its way and nothing has failed.
	ConditionReconciling = "Reconciling"
	// ConditionStalled is true while something has failed.
	ConditionStalled = "Stalled"
	// ConditionPaused is true while AnnotationPaused is set.
	ConditionPaused = "Paused"
	// ConditionFrozen is true while spec.frozen is set and has taken effect in every namespace.
	ConditionFrozen = "Frozen"
	// ConditionQuarantined is true while spec.quarantine is set and has taken effect in every namespace.
	ConditionQuarantined = "Quarantined"
	// ConditionAsleep is true while any namespace of the tenant sleeps.
	ConditionAsleep = "Asleep"
)

// Reasons of conditions.
const (
	// ReasonResourcesCreated means that the tenant is ready.
	ReasonResourcesCreated = "ResourcesCreated"
	// ReasonProgressing means that an object is on its way.
	ReasonProgressing = "Progressing"
	// ReasonPaused means that reconciliation is paused.
	ReasonPaused = "Paused"
	// ReasonFrozen means that members can only read.
	ReasonFrozen = "Frozen"
	// ReasonQuarantined means that the tenant is in quarantine, which holds every edit back.
	ReasonQuarantined = "Quarantined"
	// ReasonScheduled means that a namespace sleeps by its schedule.
	ReasonScheduled = "Scheduled"
	// ReasonWoken means that a TenantWakeup has taken effect.
	ReasonWoken = "Woken"
	// ReasonUninstalled means that the operator has let go of the tenant, and no longer knows how it stands.
	ReasonUninstalled = "OperatorUninstalled"
	// ReasonReleased means that the operator is done with a deleted UserConfig, which others' finalizers still hold.
	ReasonReleased = "Released"
	// ReasonNamespaceConflict means that the namespace is reserved or belongs to someone else.
	ReasonNamespaceConflict = "NamespaceConflict"
	// ReasonTakeoverPending means that a tenant of takesOverFrom has yet to let go of a namespace. If that lasts, it becomes a NamespaceConflict.
	ReasonTakeoverPending = "TakeoverPending"
	// ReasonAdoptionBlocked means that the defaults for an adopted namespace would stop what runs in it, and that the spec does not say what to do.
	ReasonAdoptionBlocked = "AdoptionBlocked"
	// ReasonNamespaceTerminating means that the namespace is being deleted.
	ReasonNamespaceTerminating = "NamespaceTerminating"
	// ReasonResourceConflict means that someone else's object has a name that the tenant needs.
	ReasonResourceConflict = "ResourceConflict"
	// ReasonRequestFailed means that the API server refused a request or keeps failing it.
	ReasonRequestFailed = "RequestFailed"
	// ReasonObjectTooLarge means that someone has added so much to one of the tenant's objects that it is not read.
	ReasonObjectTooLarge = "ObjectTooLarge"
	// ReasonComponentMissing means that the cluster does not serve a kind that the tenant needs.
	ReasonComponentMissing = "ComponentMissing"
	// ReasonClusterRoleMissing means that a binding names a ClusterRole that does not exist, and so grants nothing.
	ReasonClusterRoleMissing = "ClusterRoleMissing"
	// ReasonSpecInvalid means that a field cannot be honoured or is not allowed.
	ReasonSpecInvalid = "SpecInvalid"
	// ReasonPolicyNotEnforced means that the API server could not be seen to enforce the tenant's policy, its policyWarn, the guard, the baseline or a quarantine.
	ReasonPolicyNotEnforced = "PolicyNotEnforced"
	// ReasonSecretFailed means that a secret did not decrypt or did not sync.
	ReasonSecretFailed = "SecretFailed"
	// ReasonProfileUnavailable means that one of the tenant's profiles is missing or cannot be used.
	ReasonProfileUnavailable = "ProfileUnavailable"
	// ReasonSourceUnavailable means that the source of a copy is missing or may not be shared. A copy that exists stays.
	ReasonSourceUnavailable = "SourceUnavailable"
	// ReasonAddonInvalid means that an add-on is missing or cannot be rendered.
	ReasonAddonInvalid = "AddonInvalid"
	// ReasonAddonFailed means that an add-on's workload has failed, or missed its deadline.
	ReasonAddonFailed = "AddonFailed"
	// ReasonTemplateInvalid means that a template is missing or cannot be rendered. Its objects stay as they are, but for revocations.
	ReasonTemplateInvalid = "TemplateInvalid"
	// ReasonCompiled means that a TenantTemplate has no mistake of its own.
	ReasonCompiled = "Compiled"
	// ReasonKindNotGranted means that the manager lacks the rights to an object of a template or an add-on.
	ReasonKindNotGranted = "KindNotGranted"
	// ReasonObjectFailed means that the status of such an object says that it has failed.
	ReasonObjectFailed = "ObjectFailed"
	// ReasonBudgetExceeded means that the namespaces' shares come to more than the budget.
	ReasonBudgetExceeded = "BudgetExceeded"
)

// Reasons that only a TenantNamespace's conditions have.
const (
	// ReasonExpired means that the request's lifetime is over. It gets no namespace again.
	ReasonExpired = "Expired"
	// ReasonSelfServiceOff means that the tenant takes no requests.
	ReasonSelfServiceOff = "SelfServiceOff"
	// ReasonNameInvalid means that the request's name gives no valid name for a namespace.
	ReasonNameInvalid = "NameInvalid"
	// ReasonNameTaken means that a namespace of that name exists or is declared.
	ReasonNameTaken = "NameTaken"
	// ReasonLimitReached means that the tenant has as many requested namespaces as it may.
	ReasonLimitReached = "LimitReached"
	// ReasonLifetimeTooLong means that the lifetime is above what the tenant allows.
	ReasonLifetimeTooLong = "LifetimeTooLong"
	// ReasonLifetimePassed means that the lifetime was changed to one that is over already.
	ReasonLifetimePassed = "LifetimePassed"
)

// Reasons of warnings.
const (
	// WarningForeignOwner means that the namespace has an owner reference, so Kubernetes tries to delete it with that owner.
	WarningForeignOwner = "ForeignOwner"
	// WarningNamespaceRecreated means that the namespace was lost and made again, empty. It is also an Event's reason.
	WarningNamespaceRecreated = "NamespaceRecreated"
	// WarningDeletionHeld means that a namespace outlives its grace period while this UserConfig waits for it.
	WarningDeletionHeld = "DeletionHeld"
	// WarningDeletionAllowed means that someone has annotated a namespace for deletion, and has not deleted it.
	WarningDeletionAllowed = "DeletionAllowed"
	// WarningQuarantineIncomplete means that a quarantine leaves something open: a binding of the platform's own accounts, or a terminating namespace.
	WarningQuarantineIncomplete = "QuarantineIncomplete"
	// WarningAccountWithheld means that another tenant's service account is a member, but gets no access.
	WarningAccountWithheld = "AccountWithheld"
	// WarningAccountNamespaceMissing means that a member is a service account of a namespace that does not exist.
	WarningAccountNamespaceMissing = "AccountNamespaceMissing"
	// WarningClaimUnchanged means that an add-on declares a PersistentVolumeClaim otherwise than it is, in fields that cannot change.
	WarningClaimUnchanged = "ClaimUnchanged"
	// WarningAddonPatchUnused means that a patch, or an entry of images, changes no object of its add-on.
	WarningAddonPatchUnused = "AddonPatchUnused"
	// WarningAddonPortLost means that a strategic merge patch dropped a port, or its own change to one, for want of a protocol.
	WarningAddonPortLost = "AddonPortLost"
	// WarningAddonFieldIgnored means that an add-on sets something that is not applied as it is written.
	WarningAddonFieldIgnored = "AddonFieldIgnored"
	// WarningHostnameOverlap means that another namespace serves one of the same host names, or that another tenant's policy allows it.
	WarningHostnameOverlap = "HostnameOverlap"
	// WarningHostnamesUnprotected means that a namespace serves more host names than are held for it.
	WarningHostnamesUnprotected = "HostnamesUnprotected"
	// WarningExceptionInherited means that a rule of the baseline is lifted only since an object broke it at an upgrade or an adoption.
	WarningExceptionInherited = "ExceptionInherited"
	// WarningLabelSyncDisabled means that the spec asks OpenShift to set the Pod Security level, which the manager sets.
	WarningLabelSyncDisabled = "LabelSyncDisabled"
	// WarningNamespaceDropped means that a namespace is kept, with no access, though no entry declares it any more.
	WarningNamespaceDropped = "NamespaceDropped"
	// WarningRequestMissing means that a requested namespace is kept, since its request was not seen to be deleted on purpose.
	WarningRequestMissing = "RequestMissing"
	// WarningSiblingUnknown means that a network rule names a sibling that the tenant does not declare.
	WarningSiblingUnknown = "SiblingUnknown"
	// WarningShareBelowUse means that a namespace uses more than its share of the budget.
	WarningShareBelowUse = "ShareBelowUse"
	// WarningBudgetShort means that the budget has no room for all that runs, is reserved or was refused.
	WarningBudgetShort = "BudgetShort"
	// WarningCapDeferred means that a cap which an earlier release did not enforce holds only from the next edit of the spec.
	WarningCapDeferred = "CapDeferred"
	// WarningShareIsZero means that the other shares leave nothing of a key for a namespace that declares none.
	WarningShareIsZero = "ShareIsZero"
	// WarningDeletionDue means that a requested namespace has expired or its request was deleted, and that only a freeze, a pause or an entry keeps it.
	WarningDeletionDue = "DeletionDue"
	// WarningBudgetNotEnforced means that a dropped namespace has no quota for a key of the budget.
	WarningBudgetNotEnforced = "BudgetNotEnforced"
	// WarningRoleTooWide means that a member's clusterRole, or an extension, can write what confines the tenant.
	WarningRoleTooWide = "RoleTooWide"
	// WarningExtensionIgnored means that a ClusterRole looks like an extension, but has a mistake in its label or its name.
	WarningExtensionIgnored = "ExtensionIgnored"
	// WarningRolesClosed means that the guard refuses members every Role, since it cannot tell which ones others' bindings give to people.
	WarningRolesClosed = "RolesClosed"
	// WarningEgressWidened means that another NetworkPolicy allows egress beside the one that restricts it.
	WarningEgressWidened = "EgressWidened"
	// WarningExceptUnused means that a range in a network rule's except lies outside all of that rule's cidrs.
	WarningExceptUnused = "ExceptUnused"
	// WarningDefaultClassRefused means that a policy's list leaves out the cluster's default StorageClass or IngressClass.
	WarningDefaultClassRefused = "DefaultClassRefused"
	// WarningNamespaceLeftBehind means that a former tenant has let go of a namespace which nobody takes over.
	WarningNamespaceLeftBehind = "NamespaceLeftBehind"
	// WarningTemplateProfileMissing means that selfService.template names a profile which does not exist, so that every request will fail.
	WarningTemplateProfileMissing = "TemplateProfileMissing"
	// WarningDirectoryUnavailable means that the tenant's entry in the directory cannot be written, so that members must name it.
	WarningDirectoryUnavailable = "DirectoryUnavailable"
	// WarningSleepIncomplete means that a namespace is due to sleep, but that pods could not be stopped, or could not be replaced though they stay awake.
	WarningSleepIncomplete = "SleepIncomplete"
	// WarningStatusTruncated means that the status leaves objects out, since the UserConfig is too large to hold all.
	WarningStatusTruncated = "StatusTruncated"
)

// Reasons of warnings about a spec that is well-formed, but does nothing or not what it seems to.
const (
	// WarningQuotaKeyUnused means that Kubernetes counts nothing for a key of a quota or a budget.
	WarningQuotaKeyUnused = "QuotaKeyUnused"
	// WarningQuotaKeyShadowed means that a quota is never reached, since another key limits the same thing more.
	WarningQuotaKeyShadowed = "QuotaKeyShadowed"
	// WarningQuotaWithoutDefaults means that a quota refuses, or does not count, the pods that ask for nothing.
	WarningQuotaWithoutDefaults = "QuotaWithoutDefaults"
	// WarningDefaultAboveQuota means that what limitRange gives a pod, or demands of a claim, is more than the whole quota.
	WarningDefaultAboveQuota = "DefaultAboveQuota"
	// WarningUnitUnlikely means that an amount or a duration is absurd in the unit that it has.
	WarningUnitUnlikely = "UnitUnlikely"
	// WarningPeersNotCombined means that a network rule has both namespaces and pods, which do not narrow each other.
	WarningPeersNotCombined = "PeersNotCombined"
	// WarningRangeIncludesPods means that a network rule's range is likely to hold other tenants' pods.
	WarningRangeIncludesPods = "RangeIncludesPods"
	// WarningExpiredMember means that a member's expiresAt has passed.
	WarningExpiredMember = "ExpiredMember"
	// WarningMemberRedundant means that a member's smaller role, or its expiry, takes nothing away.
	WarningMemberRedundant = "MemberRedundant"
	// WarningPermissionRedundant means that clusterRoles allows all that an entry of permissions does.
	WarningPermissionRedundant = "PermissionRedundant"
	// WarningSubjectUnlikely means that no login is likely to have a subject's name.
	WarningSubjectUnlikely = "SubjectUnlikely"
	// WarningNotSealed means that a sealed secret has a value that is no ciphertext.
	WarningNotSealed = "NotSealed"
	// WarningInlineCredentials means that an external secret has its login in clear text.
	WarningInlineCredentials = "InlineCredentials"
	// WarningVaultPathAmbiguous means that data, in a Vault path, can be read as a folder or as part of the API's path.
	WarningVaultPathAmbiguous = "VaultPathAmbiguous"
	// WarningUnprovidedPullSecret means that no secret or copy provides a service account's pull secret.
	WarningUnprovidedPullSecret = "UnprovidedPullSecret"
	// WarningPlaceholderLeft means that a value has a variable that nothing has filled in.
	WarningPlaceholderLeft = "PlaceholderLeft"
	// WarningClusterIPRefused means that policy.serviceTypes allows some types, but not the ordinary one.
	WarningClusterIPRefused = "ClusterIPRefused"
	// WarningMetadataIgnored means that the UserConfig has one of the operator's labels or annotations in a place or form that has no effect.
	WarningMetadataIgnored = "MetadataIgnored"
	// WarningFieldUnused means that a field has no effect, given the rest of the spec.
	WarningFieldUnused = "FieldUnused"
)

// Reasons of Events, beside the reasons of conditions.
const (
	// EventAdopted reports that an existing namespace was adopted.
	EventAdopted = "NamespaceAdopted"
	// EventTakenBack reports that a namespace left behind was taken back.
	EventTakenBack = "NamespaceTakenBack"
	// EventDriftCorrected reports that a changed or deleted object was put back.
	EventDriftCorrected = "DriftCorrected"
	// EventPruned reports that an object no longer declared was removed.
	EventPruned = "Pruned"
	// EventAccessChanged reports the grants and revocations of one pass.
	EventAccessChanged = "AccessChanged"
	// EventOrphaned reports that a deleted UserConfig left its namespace in place.
	EventOrphaned = "NamespaceOrphaned"
	// EventDeletionScheduled reports the start of a grace period.
	EventDeletionScheduled = "DeletionScheduled"
	// EventNamespaceDeleted reports that the manager deleted a namespace.
	EventNamespaceDeleted = "NamespaceDeleted"
)
