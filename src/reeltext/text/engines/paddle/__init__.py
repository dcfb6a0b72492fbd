"""PaddleOCR's networks as RapidOCR ships them, run by OpenVINO."""
