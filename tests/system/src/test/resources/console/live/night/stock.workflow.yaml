steps:
  - sync: closing
    needs: {night/sales: 1, night/stock: 1}
    session: session
