"""The small entailment model that reads reworded prose where no capable model does."""

from redraft.models.entailment.process import reader

__all__ = ["reader"]
