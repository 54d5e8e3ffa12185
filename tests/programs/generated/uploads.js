// uploads.js ADDON COUNT
const checksum = require(process.argv[2]);

function verifyUpload() { /* @verify */
  checksum();
}

function serve(count) { /* @serve */
  for (let i = 0; i < count; i++) verifyUpload();
}

serve(Number(process.argv[3]));
