repo:
  namespace: h5san
  api: v2.0
