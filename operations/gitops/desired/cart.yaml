apiVersion: db.example.org/v1
kind: Redis
metadata:
  namespace: shop
  name: cart
  labels: {versions: git}
spec:
  # renovate: image=redis
  version: "7.2.8"
