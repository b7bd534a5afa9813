apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
authentication: {x509: {clientCAFile: "{{.CA}}"}}
authorization: {mode: AlwaysAllow}
clusterDNS: ["{{.Address}}"]
clusterDomain: cluster.local
resolvConf: ""
serializeImagePulls: false
# Take the machine as it is, and ask it for nothing.
failCgroupV1: false
failSwapOn: false
oomScoreAdj: 0
maxOpenFiles: {{.OpenFiles}}
# The disk and the memory are the machine's, and others fill them too.
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 0%, nodefs.available: 0%, nodefs.inodesFree: 0%, imagefs.available: 0%}
