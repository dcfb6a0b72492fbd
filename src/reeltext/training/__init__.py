"""Fine-tuning: instruction sets, the loss, the trainer, RoPE factors and ablations."""
