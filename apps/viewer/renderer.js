import { pixelRatio } from "./dom.js";
import { POINT_FRAGMENT_SHADER, POINT_VERTEX_SHADER } from "./shaders.js";
import { SCREEN_VERTEX_SHADER, SHADING_FRAGMENT_SHADER } from "./shaders.js";
import { minus } from "./vectors.js";

/** WebGL allows at most 255 bytes from one vertex to the next. */
export const MAX_STRIDE = 16;

/**
 * @param {WebGL2RenderingContext} gl
 * @param {string[]} sources The vertex shader and the fragment shader.
 */
function linkProgram(gl, ...sources) {
  const program = /** @type {WebGLProgram} */ (gl.createProgram());
  [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].forEach((type, i) => {
    const shader = /** @type {WebGLShader} */ (gl.createShader(type));
    gl.shaderSource(shader, sources[i]);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  });
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS) && !gl.isContextLost()) {
    throw new Error(`The graphics driver refused a shader: ${gl.getProgramInfoLog(program)}`);
  }
  return program;
}

/** Holds only what is on the graphics device, so after a lost context a new one takes over. */
export class Renderer {
  origin = [0, 0, 0];
  bufferSize = [0, 0];

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    const gl = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
    if (!gl) {
      throw new Error("The points cannot be drawn, because this browser has no WebGL2. " +
        "Switch on its graphics acceleration, or use a current Chrome, Edge, Firefox or Safari.");
    }
    this.canvas = canvas;
    this.gl = gl;
    this.pointProgram = linkProgram(gl, POINT_VERTEX_SHADER, POINT_FRAGMENT_SHADER);
    this.shadingProgram = linkProgram(gl, SCREEN_VERTEX_SHADER, SHADING_FRAGMENT_SHADER);
    this.buffers = [gl.createBuffer(), gl.createBuffer(), gl.createBuffer()];
    this.vertices = gl.createVertexArray();
    this.framebuffer = gl.createFramebuffer();
    this.textures = [gl.createTexture(), gl.createTexture()];
  }

  /** @param {import("./cloud.js").Cloud} cloud */
  setPoints(cloud) {
    const coarse = new Float32Array(3 * cloud.count);
    const fine = new Float32Array(3 * cloud.count);
    cloud.axes.forEach((column, axis) => {
      const scale = cloud.notes.scale[axis];
      for (let row = 0; row < cloud.count; ++row) {
        const offset = column.at(row) * scale - cloud.middle[axis];
        coarse[3 * row + axis] = offset;
        fine[3 * row + axis] = offset - Math.fround(offset);
      }
    });
    this.origin = cloud.middle;
    this.upload(0, coarse);
    this.upload(1, fine);
  }

  /** @param {Uint8Array} colours */
  setColours(colours) {
    this.upload(2, colours);
  }

  /**
   * @param {import("./camera.js").Camera} camera
   * @param {{pointSize: number, shading: boolean, stride: number, rows: import("./stage.js").Rows}} style
   *   Every stride-th point is drawn.
   */
  draw(camera, { pointSize, shading, stride, rows }) {
    const { gl } = this;
    this.resize([camera.width, camera.height].map((side) => Math.max(1, Math.round(side * pixelRatio()))));
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.framebuffer);
    gl.clearColor(30 / 255, 33 / 255, 39 / 255, 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    if (rows.count) this.drawPoints(camera, pointSize * pixelRatio(), stride, rows);

    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.bindVertexArray(null);
    const uniform = this.use(this.shadingProgram);
    gl.uniform1i(uniform("depths"), 1);
    gl.uniform1i(uniform("reach"), Math.round(pixelRatio()));
    gl.uniform1f(uniform("strength"), shading ? 0.11 * camera.focalLength : 0);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }

  /**
   * @param {import("./camera.js").Camera} camera
   * @param {number} size
   * @param {number} stride
   * @param {import("./stage.js").Rows} rows
   */
  drawPoints(camera, size, stride, rows) {
    const { gl } = this;
    const uniform = this.use(this.pointProgram);
    const target = minus(camera.target, this.origin);
    gl.uniform3fv(uniform("targetCoarse"), target);
    gl.uniform3fv(uniform("targetFine"), minus(target, target.map(Math.fround)));
    gl.uniformMatrix3fv(uniform("basis"), false, camera.basis.flat().map((value) => value / camera.distance));
    gl.uniform2fv(uniform("focal"), [camera.width, camera.height].map((side) => (2 * camera.focalLength) / side));
    gl.uniform1i(uniform("isFlat"), Number(camera.isFlat));
    gl.uniform1f(uniform("headroom"), Math.min(camera.ceiling - camera.target[2], 3e38));
    gl.uniform1f(uniform("size"), size);
    gl.bindVertexArray(this.vertices);
    this.buffers.forEach((buffer, location) => {
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.enableVertexAttribArray(location);
      if (location < 2) gl.vertexAttribPointer(location, 3, gl.FLOAT, false, 12 * stride, 12 * rows.first);
      else gl.vertexAttribPointer(location, 4, gl.UNSIGNED_BYTE, true, 4 * stride, 4 * rows.first);
    });
    gl.enable(gl.DEPTH_TEST);
    gl.drawArrays(gl.POINTS, 0, Math.floor(rows.count / stride));
  }

  /** @param {WebGLProgram} program */
  use(program) {
    this.gl.useProgram(program);
    return (/** @type {string} */ name) => this.gl.getUniformLocation(program, name);
  }

  /**
   * @param {number} location
   * @param {ArrayBufferView} values
   */
  upload(location, values) {
    this.gl.bindBuffer(this.gl.ARRAY_BUFFER, this.buffers[location]);
    this.gl.bufferData(this.gl.ARRAY_BUFFER, values, this.gl.STATIC_DRAW);
  }

  /** @param {number[]} size */
  resize([width, height]) {
    if (width === this.bufferSize[0] && height === this.bufferSize[1]) return;
    const { gl } = this;
    this.bufferSize = [width, height];
    Object.assign(this.canvas, { width, height });
    gl.viewport(0, 0, width, height);
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.framebuffer);
    [
      [gl.COLOR_ATTACHMENT0, gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE],
      [gl.DEPTH_ATTACHMENT, gl.DEPTH_COMPONENT24, gl.DEPTH_COMPONENT, gl.UNSIGNED_INT],
    ].forEach(([attachment, storage, format, type], unit) => {
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, this.textures[unit]);
      gl.texImage2D(gl.TEXTURE_2D, 0, storage, width, height, 0, format, type, null);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
      gl.framebufferTexture2D(gl.FRAMEBUFFER, attachment, gl.TEXTURE_2D, this.textures[unit], 0);
    });
  }
}
