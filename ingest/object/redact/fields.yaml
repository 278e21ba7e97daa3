# The fields that have a rule of their own. Each entry is the end of a path, at any depth; lists along the way do not count.
# A first step with a capital is the kind of the object in which the path begins. It may have a group.

# Free-form configuration: keys stay, and a value is hashed unless it is plainly harmless.
settings:
  - [ConfigMap, data]
  - [ConfigMap, binaryData]
  - [configMap, data]
  - [configMaps, data]
  - [configMapGenerator, literals]
  - [stringData]
  - [template, data]
  - [annotations, kubernetes.io/change-cause]
  # Argo CD and Rancher's Fleet
  - [helm, values]
  - [helm, valuesObject]
  - [helm, parameters]
  - [plugin, parameters]
  - [jsonnet, extVars]
  - [jsonnet, tlas]
  - [list, elements]
  - [Bundle, spec, resources, content]
  # Flux
  - [HelmRelease, spec, values]
  - [postBuild, substitute]
  - [patches, patch]
  - [patchesJson6902, patch]
  # k3s and RKE2
  - [HelmChart, spec, set]
  - [HelmChart, spec, values]
  - [HelmChartConfig, spec, values]
  - [valuesContent]
  - [chartContent]
  - [chartValues]
  # Open Cluster Management
  - [HelmRelease.apps.open-cluster-management.io, spec]
  - [packageOverrides, value]
  - [clusterOverrides, value]
  - [customizedVariables]
  - [annotations, addon.open-cluster-management.io/values]
  # Crossplane, Cluster API and Carvel
  - [forProvider, values]
  - [forProvider, set]
  - [valuesTemplate]
  - [inline, paths]
  # Ignition, as in a MachineConfig
  - [contents, source]
  - [contents, inline]
  - [append, source]
  - [append, inline]
  - [merge, source]
  - [replace, source]

# The same, where the field is a text. A map of this name refers to a Secret or has rules of its own.
# A text of several lines, or in JSON, counts as a file wherever it is, and needs no entry.
files:
  - [contents]
  - [content]
  - [userData]
  - [userDataBase64]
  - [networkData]
  - [networkDataBase64]
  - [cloudConfig]
  - [cloudInit]
  - [ignitionConfigOverride]
  - [script]
  - [script, source]

# Like settings, and the names of flags stay too.
commands:
  - [command]
  - [commands]
  - [cmd]
  - [args]
  - [extraArgs]
  - [additionalArgs]
  - [kernelArguments]
  - [preKubeadmCommands]
  - [postKubeadmCommands]
  - [runcmd]
  - [bootcmd]

# Every literal value is hashed. Names and references stay.
environment:
  - [env]
  - [extraEnv]
  - [extraEnvs]
  - [envs]
  - [envVars]
  - [environmentVariables]
  - [extraEnvVars]

# Hashed in one piece: annotations in which tools keep a copy of the object, or a token.
copies:
  - [kubectl.kubernetes.io/last-applied-configuration]
  - [kapp.k14s.io/original]
  - [objectset.rio.cattle.io/applied]
  - [banzaicloud.com/last-applied]
  - [openshift.io/token-secret.value]

# Values stay whatever their keys, since objects are joined on them.
labels:
  - [labels]
  - [matchLabels]
  - [nodeSelector]
  - [selector]

# These describe fields such as env, and hold none of their values.
schemas:
  - [openAPIV3Schema]
