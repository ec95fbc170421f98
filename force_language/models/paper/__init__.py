"""The five models of Tejwani et al. (RSS 2025), as published."""
