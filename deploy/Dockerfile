# steady on NVIDIA's TensorRT-LLM image. UNTESTED: this recipe has never been built or run.
#
#   docker build --file deploy/Dockerfile --tag steady .
#   docker run --rm --gpus all --ipc=host --volume "$PWD:/data" steady \
#       steady engine check --engine trtllm --model Qwen/Qwen2.5-7B-Instruct
FROM nvcr.io/nvidia/tensorrt-llm/release:1.2.1

WORKDIR /opt/steady
COPY pyproject.toml README.md ./
COPY archive archive
COPY cli cli
COPY common common
COPY engines engines
COPY gate gate
COPY generate generate
COPY score score
COPY sql sql

# The image already holds what the trtllm extra names. Keep its builds: TensorRT-LLM breaks with others.
RUN python3 -m pip list --format=freeze \
        | grep -iE '^(tensorrt[-_]llm|torch|transformers|datasets|numpy)==' > /tmp/image-pins.txt \
    && python3 -m pip install --no-cache-dir --constraint /tmp/image-pins.txt \
        . "duckdb==2.0.1" "math-verify==0.9.0"

# Built engines and downloaded models outlive the container.
ENV STEADY_CACHE=/data/.cache/steady HF_HOME=/data/.cache/huggingface
WORKDIR /data

# NVIDIA's entry point stays, as it sets up the library paths.
CMD ["steady", "--help"]
